#pragma once

// Changes to counters by a difference.

#include "tracking/step.hpp"

namespace holdfast::detail {

/// Adds to what the entry already has for the adjustment's column: differences add up, and the tighter bound counts.
void add_adjustment(Entry& entry, const Adjustment& adjustment);

void add_adjustment_steps(Steps& steps, const Changes& changes);

}  // namespace holdfast::detail
