#pragma once

// A table's mark is a digest of its definition. Statements that rely on the catalog carry the mark that it had, so
// that a migration under a running process is noticed before a wrong write is made.

#include "model/table.hpp"

#include <holdfast/orm/detail/own_schema.hpp>

#include <string>

namespace holdfast::detail {

/// The step that installs the functions behind marks.
SchemaPart marks_schema();

/// An SQL condition that is true, or aborts the batch if the table's mark has changed. The server works it out when it
/// plans the statement, which it does anew after any change to the table. So a prepared statement pays nothing for it.
std::string same_mark_sql(const Table& table);

bool is_changed_mark(const Failure& failure);

}  // namespace holdfast::detail
