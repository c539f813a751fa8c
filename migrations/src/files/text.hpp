#pragma once

#include <string>
#include <string_view>

namespace holdfast::detail {

inline constexpr std::string_view blanks = " \t\r\n\f\v";

inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/// With ASCII letters in lower case, whatever the locale.
std::string lowered(std::string_view text);

std::string_view trimmed(std::string_view text);

/// Takes the text before the first of `separators` off the front of `rest`, and that separator too.
std::string_view take_until(std::string_view& rest, std::string_view separators);

/// The runs of letters, digits and `_` in lower case, with a space before and after each.
std::string words_in(std::string_view text);

/// Whether `words`, from `words_in`, has `phrase` as whole words.
inline bool has_words(std::string_view words, std::string_view phrase) {
    return words.find(' ' + std::string{phrase} + ' ') != std::string_view::npos;
}

bool is_ascii(std::string_view text);

/// How many bytes the first `characters` of UTF-8 `text` take, stopping at the first that is malformed.
std::size_t utf8_length(std::string_view text, std::size_t characters);

/// Drops a byte-order mark and, if the first line ends in CRLF or CR, turns every such line end into LF.
/// In a file of LF lines a CR is data, as in a string that pg_dump wrote, and stays.
void normalise_saved_text(std::string& text);

/// A digest of normalised text, the same whichever line ends it has and however it ends.
std::string checksum_of(std::string_view text);

}  // namespace holdfast::detail
