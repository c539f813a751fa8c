#pragma once

// Statements that make the server refuse a batch unless something read earlier is still true.

#include "sql/turns.hpp"

#include <holdfast/orm/statement.hpp>

#include <vector>

namespace holdfast::detail {

/// In rising strength.
enum class RowLock { none, share, write, remove };

/// Each row exists, and has the record's values in `compared`. The rows are locked in the order given.
std::vector<Statement> expect_rows(const Table& table, Records rows, const Columns& compared, RowLock lock,
                                   Turns turns = Turns::none, Sight sight = Sight::live);

/// Each row of one slice exists, and is not marked as deleted.
Statement expect_visible(const Table& table, Records slice);

/// Locks those of the rows that exist, marked or not, in the order given.
std::vector<Statement> hold_rows(const Table& table, Records rows, RowLock lock, Turns turns = Turns::none);

/// Each root has exactly the children that its record has, to any depth.
std::vector<Statement> expect_children(const Table& root, Records rows);

std::vector<Statement> expect_missing(const Table& table, Records rows, Sight sight = Sight::live);

}  // namespace holdfast::detail
