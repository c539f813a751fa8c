#include "forms.hpp"
#include "scanner.hpp"

#include <boost/algorithm/hex.hpp>
#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/string_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

#include <algorithm>
#include <stdexcept>

namespace holdfast {

namespace {

constexpr std::string_view bytea_prefix = "\\x";

Uuid from_boost(const boost::uuids::uuid& source) {
    Uuid uuid;
    std::copy(source.begin(), source.end(), uuid.bytes.begin());
    return uuid;
}

}  // namespace

Uuid Uuid::random() {
    // A generator that was kept could repeat itself in a forked child.
    return from_boost(boost::uuids::random_generator{}());
}

namespace detail::forms {

std::string print(const Uuid& value) {
    boost::uuids::uuid uuid{};
    std::copy(value.bytes.begin(), value.bytes.end(), uuid.begin());
    return boost::uuids::to_string(uuid);
}

void parse(std::string_view text, Uuid& value) {
    text = trimmed(text);
    try {
        value = from_boost(boost::uuids::string_generator{}(text.begin(), text.end()));
    } catch (const std::runtime_error&) {
        cannot_read("a UUID", "write 32 hexadecimal digits, in groups of 8-4-4-4-12");
    }
}

std::string print(const Bytes& value) {
    std::string text{bytea_prefix};
    text.resize(bytea_prefix.size() + 2 * value.size());
    const auto* bytes = reinterpret_cast<const unsigned char*>(value.data());
    boost::algorithm::hex_lower(bytes, bytes + value.size(), text.data() + bytea_prefix.size());
    return text;
}

void parse(std::string_view text, Bytes& value) {
    Scanner scanner{text, "bytes", "write \\x and then two hexadecimal digits for each byte"};
    scanner.require(scanner.take('\\') && scanner.take('x'));
    const std::string_view digits = scanner.rest();
    value.resize(digits.size() / 2);
    try {
        boost::algorithm::unhex(digits.begin(), digits.end(), reinterpret_cast<unsigned char*>(value.data()));
    } catch (const boost::algorithm::hex_decode_error&) {
        scanner.require(false);
    }
}

}  // namespace detail::forms

}  // namespace holdfast
