#pragma once

#include "rows/record.hpp"

#include <holdfast/mappers/detail/query_description.hpp>

#include <optional>
#include <vector>

namespace holdfast::detail {

/// The rows that have the record's values in the columns of one of their table's scopes.
struct ScopeValue {
    std::size_t scope;
    Record row;
};

/// A few scope values that between them hold every row which can meet the bound condition. Empty if it fixes no scope.
std::optional<std::vector<ScopeValue>> scopes_fixed_by(const Table& root, const Predicate& condition);

}  // namespace holdfast::detail
