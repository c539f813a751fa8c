#include <holdfast/orm/detail/digest.hpp>
#include <holdfast/orm/errors.hpp>

#include <fmt/format.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <array>

namespace holdfast::detail {

std::string sha256(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    if (SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data()) == nullptr) {
        throw Unavailable{"Cannot compute a digest: OpenSSL offers no SHA-256. Check its configuration."};
    }
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string random_id() {
    std::array<unsigned char, 16> bytes{};
    if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
        throw Unavailable{"Cannot make an id: OpenSSL has no source of randomness. Check its configuration."};
    }
    return fmt::format("{:02x}", fmt::join(bytes, ""));
}

}  // namespace holdfast::detail
