#pragma once

// When a stored value counts as the one that was loaded. The server decides that at a commit, and the client when it
// reports or merges, so the two forms of the rule stand side by side.

#include "sql/tuples.hpp"

#include <string>

namespace holdfast::detail {

/// The condition that the row `t` has the tuple's values in `compared`.
std::string unchanged_sql(const Tuples& loaded, const Columns& compared);

bool is_unchanged(const Column& column, const Value& loaded, const Value& stored);
bool is_unchanged(const Table& table, const Columns& compared, const Record& loaded, const Record& stored);

/// Whether the two have the same children, to any depth and in every column.
bool has_unchanged_children(const Table& table, const Record& loaded, const Record& stored);

}  // namespace holdfast::detail
