#pragma once

#include "write/writes.hpp"

#include <deque>
#include <vector>

namespace holdfast::detail {

struct WriteOrder {
    std::vector<std::vector<const RowWrite*>>
        rounds;                               ///< The writes of one round share table and verb, and are independent.
    std::vector<const Constraint*> deferred;  ///< To be deferred while the rounds run.
};

/// See `plan_writes`.
WriteOrder order_writes(std::deque<RowWrite>& writes);

}  // namespace holdfast::detail
