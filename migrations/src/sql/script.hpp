#pragma once

#include "files/migration.hpp"
#include "sql/statements.hpp"

#include <span>
#include <string_view>
#include <vector>

namespace holdfast::detail {

/// One direction of a migration, ready to run. It refers to the migration's text.
struct Script {
    const Migration* migration = nullptr;
    Direction direction = Direction::up;
    const SourceFile* file = nullptr;  ///< Null for a C++ step.

    /// Whether the statements share one transaction with the history row. They then hold no BEGIN or COMMIT.
    /// Otherwise each BEGIN among them has its COMMIT or ROLLBACK.
    bool atomic = true;
    std::string_view begin = "BEGIN";
    std::vector<SqlStatement> statements{};

    const std::string& name() const { return file != nullptr && !file->name.empty() ? file->name : migration->name; }
};

/// What the statements of a script that is not atomic start with: a block from BEGIN to its end, or else one statement.
std::span<const SqlStatement> first_piece(std::span<const SqlStatement> statements);

/// Throws `MigrationError` for anything in it that can be known not to run.
Script script_of(const Migration& migration, Direction direction);

}  // namespace holdfast::detail
