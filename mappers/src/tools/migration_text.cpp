#include "tools/migration_text.hpp"

#include <holdfast/orm/batch.hpp>

#include <fmt/format.h>

#include <sstream>

namespace holdfast::detail {

std::string sql_comment(std::string_view text) {
    std::istringstream words{std::string{text}};
    std::string comment;
    std::string line = "--";
    for (std::string word; words >> word; line += ' ' + word) {
        if (line.size() + word.size() >= 100) {
            comment += line + '\n';
            line = "--  ";
        }
    }
    return comment + line + '\n';
}

void MigrationText::decide(std::string_view question) {
    decisions_ += sql_comment(fmt::format("Decide: {}", question));
}

std::string MigrationText::new_name(const std::string& table, const std::vector<std::string>& column_names,
                                    std::string_view suffix) {
    constexpr std::size_t longest = 63;
    for (int number = 0;; ++number) {
        const std::string end = fmt::format("_{}{}", suffix, number == 0 ? "" : std::to_string(number));
        std::string name = column_names.empty() ? table : fmt::format("{}_{}", table, fmt::join(column_names, "_"));
        std::size_t size = std::min(name.size(), longest - end.size());
        while ((static_cast<unsigned char>(name[size]) & 0xC0U) == 0x80U) {  // inside a character
            --size;
        }
        name.replace(size, std::string::npos, end);
        if (taken_.insert(name).second) {
            return quote_identifier(name);
        }
    }
}

std::string MigrationText::str() const {
    std::string first = tables + new_tables_keys + columns;
    if (first.ends_with("\n\n")) {
        first.pop_back();
    }
    std::string second = rewrites + requirements + indexes + keys;
    if (!null_tests.empty()) {
        std::string quote = "$$";
        while (null_tests.find(quote) != std::string::npos) {
            quote.insert(1, "_");
        }
        second.insert(0, fmt::format("DO {0} BEGIN\n{1}END {0};\n", quote, null_tests));
    }
    if (second.empty()) {
        return decisions_ + first;
    }
    constexpr std::string_view mark = "-- no-transaction\n";
    if (first.empty()) {
        return fmt::format("{}{}{}", mark, decisions_, second);
    }
    return fmt::format(
        "-- This takes two migration files. The second starts with the line that says no-transaction.\n"
        "{}{}\n{}{}",
        decisions_, first, mark, second);
}

}  // namespace holdfast::detail
