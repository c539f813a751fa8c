#pragma once

#include "tracking/context.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace holdfast::detail {

/// The entries for the keys, loaded and locked as `use` demands. One that is not `present` was not found.
std::vector<Entry*> fetch_keys(Context& context, const Table& table, std::span<const std::string> keys, Use use,
                               const LoadOptions& options = {});

/// The entries that the query finds, less those removed.
std::vector<Entry*> fetch_query(Context& context, const Table& table, QueryDescription bound, Use use,
                                const LoadOptions& options = {});

Value fetch_value(Context& context, const Table& table, QueryDescription bound);

}  // namespace holdfast::detail
