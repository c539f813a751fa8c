#pragma once

#include "model/table.hpp"

#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace holdfast::detail {

/// The named columns, if all of them are mapped.
std::optional<Columns> mapped_columns(const Table& table, const std::vector<std::string>& names);

/// Gives each table its unique keys, foreign keys, cascades and rank. `catalog.tables` is in the same order.
void resolve_constraints(std::deque<Table>& tables, const Catalog& catalog);

}  // namespace holdfast::detail
