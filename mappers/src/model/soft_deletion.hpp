#pragma once

#include "model/columns.hpp"

#include <deque>

namespace holdfast::detail {

/// Finds the mappings by which a marked row would pass for a live one.
void check_soft_deletion(const std::deque<Table>& tables, Mismatches& mismatches);

}  // namespace holdfast::detail
