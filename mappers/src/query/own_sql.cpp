#include <holdfast/mappers/detail/query_description.hpp>

#include <holdfast/orm/errors.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace holdfast::detail {
namespace {

bool is_word_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || (letter & 0x80) != 0;
}

std::size_t length_through(std::string_view text, std::size_t start, std::string_view end) {
    const std::size_t found = text.find(end, start);
    return found == std::string_view::npos ? text.size() : found + end.size();
}

/// The length of the string, quoted name, comment, word or sign that `text` begins with.
std::size_t token_length(std::string_view text) {
    if (text.starts_with("E'") || text.starts_with("e'")) {
        std::size_t at = 2;
        while (at < text.size() && (text[at] != '\'' || text.substr(at).starts_with("''"))) {
            at += text[at] == '\\' || text[at] == '\'' ? 2U : 1U;
        }
        return std::min(at + 1, text.size());
    }
    if (text[0] == '\'' || text[0] == '"') {
        return length_through(text, 1, text.substr(0, 1));
    }
    if (text.starts_with("--") || text.starts_with("/*")) {
        return length_through(text, 2, text[0] == '-' ? "\n" : "*/");
    }
    std::size_t end = 1;
    while (end < text.size() && (text[0] == '$' || is_word_letter(text[0])) &&
           (is_word_letter(text[end]) || (text[end] == '$' && text[0] != '$'))) {
        ++end;
    }
    const bool dollar_quote = text[0] == '$' && text.substr(end).starts_with('$');
    return dollar_quote ? length_through(text, end + 1, text.substr(0, end + 1)) : end;
}

}  // namespace

/// Its values are the pieces of the text, and its terms stand between them.
Predicate own_sql(std::string_view text, std::vector<Expression> arguments) {
    Predicate own{.test = Test::sql, .values = {""}};
    std::vector<bool> used(arguments.size());
    int depth = 0;
    while (!text.empty() && depth >= 0) {
        const std::string_view token = text.substr(0, token_length(text));
        text.remove_prefix(token.size());
        depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
        std::size_t number = 0;
        const char* const end = token.data() + token.size();
        if (token.size() < 2 || token[0] != '$' || std::from_chars(token.data() + 1, end, number).ptr != end) {
            own.values.back() += token;
        } else if (number == 0 || number > arguments.size()) {
            throw UsageError{fmt::format("Cannot use an SQL condition with {}: it has {} arguments. Pass one for each.",
                                         token, arguments.size())};
        } else {
            used[number - 1] = true;
            own.terms.push_back(arguments[number - 1]);
            own.values.emplace_back();
        }
    }
    if (depth != 0) {  // it would reach out into the query's other conditions
        throw UsageError{"Cannot use an SQL condition whose parentheses do not match."};
    }
    if (const auto unused = std::find(used.begin(), used.end(), false); unused != used.end()) {
        throw UsageError{fmt::format("Cannot use an SQL condition that never mentions ${}. Leave that argument out.",
                                     unused - used.begin() + 1)};
    }
    return own;
}

}  // namespace holdfast::detail
