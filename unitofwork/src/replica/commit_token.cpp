#include <holdfast/orm/errors.hpp>
#include <holdfast/unitofwork/commit_token.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace holdfast {

CommitToken::CommitToken(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    text = text.substr(0, text.find_last_not_of(spaces) + 1);
    if (text.size() != 16 || std::from_chars(text.begin(), text.end(), position_, 16).ptr != text.end()) {
        throw ValueError{"Cannot read a commit token: it is not 16 hexadecimal digits. Pass what its str() gave."};
    }
}

std::string CommitToken::str() const {
    return fmt::format("{:016x}", position_);
}

}  // namespace holdfast
