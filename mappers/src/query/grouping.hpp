#pragma once

#include <holdfast/mappers/detail/query_description.hpp>
#include <holdfast/mappers/detail/tenancy.hpp>
#include "model/table.hpp"

#include <vector>

namespace holdfast::detail {

/// For a query whose terms are bound: returns what tells its rows apart and, for a list, sets `grain` and `groups`.
/// Throws `UsageError` if it asks for what a group has no one value of, or would count a row twice.
std::vector<Expression> settle_groups(const Table& table, QueryDescription& list, const Tenancy& tenancy);

/// The outermost aggregates in the fields, the order and `having`.
std::vector<const Expression*> aggregates_of(const QueryDescription& list);

}  // namespace holdfast::detail
