#pragma once

// The statements around a write that keep it from doing more than it says, through a cascade, or less, through a rule.

#include "write/writes.hpp"

#include <vector>

namespace holdfast::detail {

/// Adds the write, with whatever safeguards its table needs.
void add_safeguarded(std::vector<PlannedWrite>& planned, PlannedWrite write, const Lessons& lessons);

/// Whether a step with `Aim::look` failed because rows are hidden from the role, rather than because it found one.
bool could_not_look(const Failure& failure);

}  // namespace holdfast::detail
