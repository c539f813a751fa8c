#pragma once

#include "rows/record.hpp"

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace holdfast::detail {

/// Where a child waits while its siblings are reordered, in the order of trying.
enum class Spare {
    each_above,  ///< Above the last position, with a place for each, so that all can move at once.
    each_below,  ///< The same below zero.
    zero,        ///< The rest serve one at a time.
    next_above,
    null,
};

/// What the database says of a table's unique and exclusion constraints, for the rows of one commit.
struct Exclusions {
    /// Pairs of `RowWrite::row()`. The first is in the way of the second until it has been written.
    using Waits = std::vector<std::pair<const Record*, const Record*>>;

    std::vector<std::string> to_defer;
    std::vector<std::pair<Constraint, Waits>> to_follow;
};

/// What the failed sendings of one commit have shown, for its next plan. It points to that commit's records.
struct Lessons {
    std::size_t count = 0;  ///< Rises with each one. There are only so many to learn.
    std::map<const Table*, Exclusions> exclusions;
    std::map<const Table*, Spare> spares;
    std::map<const Table*, bool> can_look;  ///< Whether this role can look at what their cascades reach.
    std::set<const Table*> unlockable;      ///< This role cannot lock all the rows that it writes there.
};

}  // namespace holdfast::detail
