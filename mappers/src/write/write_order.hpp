#pragma once

#include "write/lessons.hpp"
#include "write/row_writes.hpp"

#include <set>
#include <string>
#include <vector>

namespace holdfast::detail {

struct WriteOrder {
    std::vector<std::vector<RowWrite>> rounds;  ///< The writes of one round share table and verb, and are independent.
    std::set<std::string> deferred;             ///< The constraints to be deferred while the rounds run.
};

/// An order that the foreign and unique keys and the lessons allow. A cycle is broken by deferring a constraint, or by
/// a detour that adds a write. Throws `UsageError`, naming the tables, if neither can.
WriteOrder order_writes(std::vector<RowWrite> writes, const Lessons& lessons);

}  // namespace holdfast::detail
