#pragma once

#include <holdfast/mappers/detail/table.hpp>

#include <string>
#include <vector>

namespace holdfast::detail {

/// The ways in which a model does not fit its database, gathered so that one error can list them all.
using Mismatches = std::vector<std::string>;

/// Fills in the table's columns from the catalog.
void resolve_columns(Table& table, const CatalogTable& catalog, Mismatches& mismatches);

}  // namespace holdfast::detail
