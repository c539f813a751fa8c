#pragma once

// The tenant's column leads the identity of every table that has it. So each statement by key, each lock's name, ETag
// and cache entry is one tenant's with no further ado.

#include "model/columns.hpp"

#include <holdfast/mappers/model.hpp>

#include <deque>
#include <functional>
#include <string_view>

namespace holdfast::detail {

/// Puts the column first in a root's key, or in a child's link.
void set_tenant(TableDescription& table, std::string_view column);

/// Gives the children below `parent` its tenant's column, where the mapping names that in the link or `has` says that
/// the table has it. `has` also gets the child's depth, from 1.
using HasColumn = std::function<bool(const TableDescription&, const std::string&, std::size_t)>;
void pass_tenant_down(TableDescription& parent, const HasColumn& has, std::size_t depth = 1);

/// The same for a whole model, by its catalog.
void pass_tenants_down(Model& model, const Catalog& catalog);

/// `columns` with the table's tenant, if it has one, in front or left out.
Columns with_tenant(const TableDescription& table, const Columns& columns);
Columns without_tenant(const TableDescription& table, Columns columns);

/// Finds the ways by which a row could be reached without its tenant.
void check_tenants(const std::deque<Table>& tables, Mismatches& mismatches);

}  // namespace holdfast::detail
