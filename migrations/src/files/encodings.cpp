#include "files/encodings.hpp"

#include "files/text.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>

namespace holdfast::detail {

std::string encoding_called(std::string_view name) {
    std::string plain = words_in(name);
    std::erase_if(plain, [](char character) { return character == ' ' || character == '_'; });
    if (plain == "utf8" || plain == "unicode" || plain == "sqlascii" || plain == "default") {
        return {};
    }
    // The rest are iconv's names for what PostgreSQL means.
    if (const std::size_t digits = plain.find_first_of("0123456789");
        plain.starts_with("win") && digits != std::string::npos) {
        return "cp" + plain.substr(digits);
    }
    return plain == "sjis" || plain == "shiftjis" ? "cp932" : plain == "eucjp" ? "eucjp-ms" : plain;
}

std::string client_encoding_in(std::string_view bytes) {
    while (!bytes.empty()) {
        const std::string line = lowered(trimmed(take_until(bytes, "\n;")).substr(0, 200));
        const std::string words = words_in(line);
        const bool by_names = words.starts_with(" set names ");
        const std::string_view setting = by_names ? "names" : "client_encoding";
        const std::size_t at = line.find(setting);
        if (at == std::string::npos || line.starts_with("--") ||
            (!words.starts_with(" set ") && !words.starts_with(" select "))) {
            continue;
        }
        for (std::string_view rest = std::string_view{line}.substr(at + setting.size()); !rest.empty();) {
            const std::string_view value = take_until(rest, " \t='\",");
            if (!value.empty() && value != "to") {
                if (std::string encoding = encoding_called(value); !encoding.empty()) {
                    return encoding;
                }
                break;
            }
        }
    }
    return {};
}

std::optional<std::string> to_utf8(std::string bytes, const std::string& encoding) {
    iconv_t opened = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(opened) == -1) {
        return std::nullopt;
    }
    const std::unique_ptr<void, int (*)(iconv_t)> converter{opened, iconv_close};
    std::string text;
    char* next = bytes.data();
    for (std::size_t left = bytes.size(); left > 0;) {
        std::array<char, 4096> piece{};
        char* end = piece.data();
        std::size_t room = piece.size();
        if (iconv(converter.get(), &next, &left, &end, &room) == static_cast<std::size_t>(-1) && errno != E2BIG) {
            return std::nullopt;
        }
        text.append(piece.data(), end);
    }
    return text;
}

}  // namespace holdfast::detail
