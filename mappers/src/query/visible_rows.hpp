#pragma once

#include "rows/record.hpp"

#include <holdfast/mappers/detail/query_description.hpp>

namespace holdfast::detail {

/// The bound `condition`, narrowed to the root's rows that this tenant may see. Throws like `require_tenant`.
Predicate among_visible_rows(const Table& root, Predicate condition, const Tenancy& tenancy);

/// The same for rows that are reached by `referenced_by`. A child may be seen if its root may.
Predicate among_visible_referrers(const Table& table, Predicate condition, const Tenancy& tenancy);

}  // namespace holdfast::detail
