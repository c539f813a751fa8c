#include "files/text.hpp"

#include <holdfast/orm/detail/digest.hpp>

#include <algorithm>
#include <cwchar>
#include <locale>

namespace holdfast::detail {
namespace {

void drop_cr_before_lf(std::string& text) {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '\r' || text[at + 1] != '\n') {
            text[kept++] = text[at];
        }
    }
    text.resize(kept);
}

}  // namespace

std::string lowered(std::string_view text) {
    std::string lower{text};
    std::use_facet<std::ctype<char>>(std::locale::classic()).tolower(lower.data(), lower.data() + lower.size());
    return lower;
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view take_until(std::string_view& rest, std::string_view separators) {
    const std::string_view taken =
        rest.substr(0, separators.size() == 1 ? rest.find(separators.front()) : rest.find_first_of(separators));
    rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
    return taken;
}

std::string words_in(std::string_view text) {
    std::string words = " ";
    for (const char character : lowered(text)) {
        if (is_digit(character) || (character >= 'a' && character <= 'z') || character == '_' ||
            (character & 0x80) != 0) {
            words += character;
        } else if (!words.ends_with(' ')) {
            words += ' ';
        }
    }
    return words.ends_with(' ') ? words : words + ' ';
}

bool is_ascii(std::string_view text) {
    return std::ranges::none_of(text, [](char byte) { return (byte & 0x80) != 0; });
}

std::size_t utf8_length(std::string_view text, std::size_t characters) {
    const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
    const auto* const first = reinterpret_cast<const char8_t*>(text.data());
    std::mbstate_t state{};
    return static_cast<std::size_t>(utf8.length(state, first, first + text.size(), characters));
}

void normalise_saved_text(std::string& text) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (text.starts_with(byte_order_mark)) {
        text.erase(0, byte_order_mark.size());
    }
    const std::size_t first_end = text.find_first_of("\r\n");
    if (first_end == std::string::npos || text[first_end] == '\n') {
        return;
    }
    if (text[first_end + 1] == '\n') {
        drop_cr_before_lf(text);
    } else {
        std::ranges::replace(text, '\r', '\n');
    }
}

std::string checksum_of(std::string_view text) {
    text = text.substr(0, text.find_last_not_of(blanks) + 1);
    if (text.find("\r\n") == std::string_view::npos) {
        return sha256(text);
    }
    std::string mixed{text};
    drop_cr_before_lf(mixed);
    return sha256(mixed);
}

}  // namespace holdfast::detail
