#include <holdfast/orm/detail/digest.hpp>
#include <holdfast/orm/errors.hpp>

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <array>
#include <span>

namespace holdfast::detail {
namespace {

std::string in_hex(std::span<const unsigned char> bytes) {
    std::string text(2 * bytes.size(), '0');
    for (std::size_t index = 0; index < text.size(); ++index) {
        text[index] = "0123456789abcdef"[index % 2 == 0 ? bytes[index / 2] >> 4U : bytes[index / 2] & 0xfU];
    }
    return text;
}

}  // namespace

std::string sha256(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    static const EVP_MD* const method = EVP_MD_fetch(nullptr, "SHA256", nullptr);  // costs more than a short digest
    if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, method, nullptr) != 1) {
        throw Unavailable{"Cannot compute a digest: OpenSSL offers no SHA-256. Check its configuration."};
    }
    return in_hex(digest);
}

std::string random_id() {
    std::array<unsigned char, 16> bytes{};
    if (getentropy(bytes.data(), bytes.size()) != 0) {
        throw Unavailable{"Cannot make an id: the system gives no random bytes. Allow getrandom()."};
    }
    return in_hex(bytes);
}

}  // namespace holdfast::detail
