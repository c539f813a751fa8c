#include "sql/splitter.hpp"

#include "files/encodings.hpp"
#include "files/marks.hpp"
#include "files/text.hpp"

#include <fmt/core.h>

#include <utility>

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

bool means_off(std::string_view value) {
    return value == "off" || value == "of" || value == "0" ||
           (!value.empty() &&
            (std::string_view{"false"}.starts_with(value) || std::string_view{"no"}.starts_with(value)));
}

}  // namespace

std::vector<SqlStatement> Splitter::split(const std::vector<std::string_view>& parts) {
    local_escapes_.reset();
    for (const std::string_view part : parts) {
        Scanner scanner{*file_, part};
        scanner.set_backslash_escapes(backslash_escapes());
        while (const std::optional<std::string_view> token = scanner.next()) {
            if (token->starts_with("--") || token->starts_with("/*")) {
                read_comment(*token);
            } else if (*token == "\\") {
                skip_backslash_command(*file_, scanner, *token, !outline_.empty());
            } else if (*token == ";" && outline_.can_end()) {
                finish_statement(scanner, *token);
            } else if (!down_mark_.empty()) {
                file_->refuse(
                    file_->offset_of(down_mark_),
                    "this comment looks like a down mark, but is not read as one, so up and down would both "
                    "run. Correct it, move the SQL under it to a down script, or reword it if it is no mark.");
            } else {
                outline_.add(*token);
            }
        }
        finish_statement(scanner, part.substr(part.size()));
    }
    return std::exchange(statements_, {});
}

void Splitter::read_comment(std::string_view comment) {
    const std::size_t offset = file_->offset_of(comment);
    if (divides_directions(comment)) {
        file_->refuse(offset,
                      "this mark is not read here, so up and down would both run. Only dbmate's and goose's are "
                      "read, in a file named like 1_name.sql, with nothing but -- comments above the first.");
    }
    const std::string_view before = std::string_view{file_->text}.substr(0, offset);
    const std::size_t last = before.find_last_not_of(" \t");
    const bool starts_line = last == std::string_view::npos || before[last] == '\n';
    if (trimmed(comment.substr(2)).starts_with("holdfast:accept")) {
        (outline_.empty() && !starts_line && !statements_.empty() ? statements_.back().accepted : accepts_next_) = true;
    }
    if (direction_ == Direction::down) {
        return;
    }
    const DownLikeness likeness = down_likeness(comment);
    const bool stands_apart = starts_line && outline_.empty();
    if (likeness == DownLikeness::clear || (likeness == DownLikeness::bare && stands_apart)) {
        down_mark_ = comment;
        down_mark_is_faint_ = false;
    } else if (likeness == DownLikeness::faint && stands_apart && !statements_.empty() && down_mark_.empty()) {
        down_mark_ = comment;
        down_mark_is_faint_ = true;
    }
    if (down_mark_is_faint_ && comment.ends_with(';')) {  // it heads SQL that is commented out
        down_mark_ = {};
    }
}

void Splitter::finish_statement(Scanner& scanner, std::string_view last_token) {
    if (outline_.empty()) {
        return;
    }
    SqlStatement& statement = statements_.emplace_back(outline_.describe(*file_));
    statement.accepted = std::exchange(accepts_next_, false);
    if (statement.kind == SqlStatement::Kind::copy) {
        statement.copy_data = take_copy_data(*file_, scanner, last_token);
    }
    if (!client_encoding_.empty() && client_encoding_ != file_->encoding &&
        !(is_ascii(statement.text) && is_ascii(statement.copy_data))) {
        file_->refuse(statement.offset,
                      fmt::format("client_encoding is {} here, but the file is in {}, so its text would be garbled. "
                                  "Remove the line that sets it.",
                                  client_encoding_, file_->encoding.empty() ? "UTF-8" : file_->encoding));
    }
    const bool escaped_before = backslash_escapes();
    follow_settings(statement);
    if (backslash_escapes() != escaped_before) {
        scanner.set_backslash_escapes(backslash_escapes());
        scanner.continue_at(scanner.after(last_token));
    }
    outline_ = {};
}

void Splitter::follow_settings(const SqlStatement& statement) {
    const Assignment set = outline_.assignment();
    if (set.name == "client_encoding" || set.name == "all") {
        client_encoding_ = encoding_called(set.value);
    }
    if (set.name == "standard_conforming_strings" && set.local) {
        local_escapes_ = means_off(set.value);
    } else if (set.name == "standard_conforming_strings" || set.name == "all") {
        session_escapes_ = means_off(set.value);
        local_escapes_.reset();
    } else if (statement.ends_block()) {
        local_escapes_.reset();
    }
}

}  // namespace holdfast::detail
