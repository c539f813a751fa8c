#pragma once

#include "tracking/context.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace holdfast::detail {

/// One aggregate that the user asks for.
struct Fetch {
    Entry* entry;
    Use use;
    const LoadOptions* options;
    Sight sight = Sight::live;  ///< With `all`, editing a deleted aggregate restores it.
};

/// Loads and locks the entries together, as their uses demand. One that is then `deleted` or not `present` was not
/// found.
void fetch_entries(Context& context, std::span<const Fetch> fetches);

/// The same for keys of one table. Returns the entry of each.
std::vector<Entry*> fetch_keys(Context& context, const Table& table, std::span<const std::string> keys, Use use,
                               const LoadOptions& options = {});

/// The entries that the query finds, less those removed.
std::vector<Entry*> fetch_query(Context& context, const Table& table, QueryDescription bound, Use use,
                                const LoadOptions& options = {});

Value fetch_value(Context& context, const Table& table, QueryDescription bound);

}  // namespace holdfast::detail
