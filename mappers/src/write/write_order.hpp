#pragma once

#include "write/row_writes.hpp"

#include <vector>

namespace holdfast::detail {

struct WriteOrder {
    std::vector<std::vector<RowWrite>> rounds;  ///< The writes of one round share table and verb, and are independent.
    std::vector<const Constraint*> deferred;    ///< To be deferred while the rounds run.
};

/// An order that the foreign and unique keys allow. A cycle is broken by deferring a constraint, or by a detour that
/// adds a write. Throws `UsageError`, naming the tables, if neither can.
WriteOrder order_writes(std::vector<RowWrite> writes);

}  // namespace holdfast::detail
