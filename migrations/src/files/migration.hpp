#pragma once

#include <holdfast/migrations/migrations.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::detail {

enum class Direction { up, down };

/// Whose rules a migration follows. sqlx's reversible files and golang-migrate's look alike: both are `paired`.
enum class Form { plain, paired, dbmate, goose, flyway, code };

struct SourceFile {
    std::string name{};
    std::string text{};                     ///< In UTF-8, and with its placeholders filled in if that has been done.
    std::string flyway_settings{};          ///< The text of the `.conf` file beside it.
    std::string encoding{};                 ///< What it was converted from, if anything; see encodings.hpp.
    std::optional<std::string> unfilled{};  ///< The text as written, if placeholders have been filled in since.
    std::size_t unknown_placeholder = std::string::npos;  ///< Where the one starts that kept them from being filled in.

    /// The line, from 1, that holds the byte at `offset`.
    std::size_t line_at(std::size_t offset) const;

    /// Where `part`, a view of `text`, starts.
    std::size_t offset_of(std::string_view part) const { return static_cast<std::size_t>(part.data() - text.data()); }

    /// Throws the `MigrationError` for something at `offset` that keeps this file from being run.
    [[noreturn]] void refuse(std::size_t offset, std::string_view cause_and_remedy) const;
};

struct Migration {
    std::string id{};  ///< Its key in the history; see ids.hpp.
    std::string name{};
    Form form = Form::plain;
    std::string checksum{};
    SourceFile up{};  ///< For dbmate and goose, both directions.
    std::optional<SourceFile> down{};
    CodeMigration code{};
};

/// Null if no migration has that id.
const Migration* find_migration(const Migrations& migrations, std::string_view id);

/// Throws a `MigrationError` that lists the problems, if there are any.
void refuse_if_any(std::string_view attempt, const std::vector<std::string>& problems);

}  // namespace holdfast::detail
