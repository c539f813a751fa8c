#pragma once

#include "files/migration.hpp"
#include "sql/outline.hpp"
#include "sql/scanner.hpp"
#include "sql/statements.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::detail {

/// Cuts one direction of a file into statements, as psql would. It follows the settings that change how text is read.
class Splitter {
public:
    Splitter(const SourceFile& file, Direction direction) : file_{&file}, direction_{direction} {}

    /// The statements of the file's next `parts`, which no transaction outlasts. Throws `MigrationError` for what
    /// cannot be run: text that is not SQL, a backslash command, COPY data with no end, or a mark that is not read.
    std::vector<SqlStatement> split(const std::vector<std::string_view>& parts);

private:
    void read_comment(std::string_view comment);
    void finish_statement(Scanner& scanner, std::string_view last_token);
    void follow_settings(const SqlStatement& statement);
    bool backslash_escapes() const { return local_escapes_.value_or(session_escapes_); }

    const SourceFile* file_;
    Direction direction_;
    Outline outline_;
    std::vector<SqlStatement> statements_;
    bool accepts_next_ = false;
    std::string_view down_mark_;  // a comment above that looks like one
    bool down_mark_is_faint_ = false;
    bool session_escapes_ = false;
    std::optional<bool> local_escapes_;
    std::string client_encoding_;
};

}  // namespace holdfast::detail
