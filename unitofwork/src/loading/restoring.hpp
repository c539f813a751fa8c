#pragma once

// The two calls that reach a deleted aggregate by its key.

#include "tracking/context.hpp"

namespace holdfast::detail {

/// Both throw `UsageError` if the table has no soft deletion, and `NotFound`.
Entry& restore_aggregate(Context& context, const Table& table, const std::string& key);
void purge_aggregate(Context& context, const Table& table, const std::string& key);

}  // namespace holdfast::detail
