#pragma once

#include "tools/create_tables.hpp"
#include "tools/initial_values.hpp"
#include "tools/migration_text.hpp"
#include "tools/stored_schema.hpp"

namespace holdfast::detail {

/// Whether a migration gives the column the planned type.
bool is_widened(const TablePlan& plan, const TableDescription& table, std::size_t index, const StoredTable& stored);

/// Writes what the columns of a table that exists need. Returns the names of those that can still be NULL after it.
std::set<std::string> change_columns(const TablePlan& plan, const TableDescription& table, const StoredTable& stored,
                                     const InitialValues& initial, MigrationText& text);

}  // namespace holdfast::detail
