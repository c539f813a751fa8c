#pragma once

#include "files/migration.hpp"

#include <optional>
#include <string_view>
#include <vector>

// What the five tools' marks and side files say about a file.
namespace holdfast::detail {

/// The SQL of one direction of a migration.
struct Sections {
    const SourceFile* file = nullptr;
    std::vector<std::string_view> parts{};  ///< Views of the file's text. No statement reaches across two.
    std::optional<bool> in_transaction{};   ///< Empty if the file does not say.
};

/// `dbmate` or `goose` if one of their marks comes before any SQL, else `plain`.
Form marked_form(std::string_view text);

/// Whether a `--` comment is how some tool divides a file. Taken for a comment, it would let both halves run.
bool divides_directions(std::string_view comment);

/// Throws `MigrationError` if the marks are misused, if they ask for what is not supported, or if there is no way down.
Sections sections_of(const Migration& migration, Direction direction);

}  // namespace holdfast::detail
