#include "sql/statements.hpp"

#include "files/sections.hpp"
#include "files/text.hpp"
#include "sql/outline.hpp"
#include "sql/scanner.hpp"

#include <fmt/core.h>

namespace holdfast::detail {
namespace {

/// pg_dump's `\restrict` only turns off other backslash commands, and none of those is run here anyway.
void skip_backslash_command(const SourceFile& file, Scanner& scanner, std::string_view backslash, bool in_statement) {
    std::string_view rest = scanner.after(backslash);
    std::string_view line = take_until(rest, "\n");
    const std::string_view command = take_until(line, blanks);
    if (in_statement || (command != "restrict" && command != "unrestrict") ||
        line.find('\\') != std::string_view::npos) {
        file.refuse(file.offset_of(backslash),
                    fmt::format("\\{} is a command of psql, not SQL. Remove it.", command.substr(0, 30)));
    }
    scanner.continue_at(rest);
}

/// The lines between a COPY statement and `\.`.
std::string_view take_copy_data(const SourceFile& file, Scanner& scanner, std::string_view last_token) {
    std::string_view rest = scanner.after(last_token);
    const std::string_view same_line = trimmed(take_until(rest, "\n"));
    if (!same_line.empty() && !same_line.starts_with("--")) {
        file.refuse(file.offset_of(last_token),
                    "text follows COPY ... FROM stdin on its line. Start the data on the next.");
    }
    for (const std::string_view data = rest; !rest.empty();) {
        const std::string_view line = take_until(rest, "\n");
        if (line.starts_with("\\.") && trimmed(line).size() == 2) {
            scanner.continue_at(rest);
            return data.substr(0, static_cast<std::size_t>(line.data() - data.data()));
        }
    }
    file.refuse(file.offset_of(last_token),
                "the COPY data does not end in a line with \\. on it. See whether the file was cut short.");
}

}  // namespace

void split_statements(const SourceFile& file, std::string_view part, std::vector<SqlStatement>& statements) {
    Scanner scanner{file, part};
    Outline outline;
    const auto finish_statement = [&](std::string_view last_token) {
        if (!outline.empty()) {
            SqlStatement& statement = statements.emplace_back(outline.describe(file));
            if (statement.kind == SqlStatement::Kind::copy) {
                statement.copy_data = take_copy_data(file, scanner, last_token);
            }
        }
        outline = {};
    };
    while (const std::optional<std::string_view> token = scanner.next()) {
        if (token->starts_with("--") || token->starts_with("/*")) {
            if (divides_directions(*token)) {
                file.refuse(file.offset_of(*token),
                            "this mark is not read here, so up and down would both run. Only dbmate's and goose's are "
                            "read, in a file named like 1_name.sql, with nothing but -- comments above the first.");
            }
        } else if (*token == "\\") {
            skip_backslash_command(file, scanner, *token, !outline.empty());
        } else if (*token == ";" && outline.can_end()) {
            finish_statement(*token);
        } else {
            outline.add(*token);
        }
    }
    finish_statement(part.substr(part.size()));
}

}  // namespace holdfast::detail
