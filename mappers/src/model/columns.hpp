#pragma once

#include "model/table.hpp"

#include <string>
#include <vector>

namespace holdfast::detail {

/// The ways in which a model does not fit its database, gathered so that one error can list them all.
using Mismatches = std::vector<std::string>;

/// Whether a member of this type can be mapped to such a column.
bool holds(const ValueType& member, const CatalogType& column);

/// Holdfast tells keys apart by their text, so one value of a key must have one spelling that it can find.
bool can_be_key(const CatalogColumn& column);

/// Fills in the table's columns from the catalog.
void resolve_columns(Table& table, const CatalogTable& catalog, Mismatches& mismatches);

}  // namespace holdfast::detail
