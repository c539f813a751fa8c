#pragma once

#include "checker.hpp"

namespace stress {

/// Replays the recorded changes. Each must start where the last ended, and belong to a commit in the journal.
std::vector<Finding> check_recorded(const History& history);

/// Repeats aside, each key's deliveries must be the messages of `commits`, which are in the journal's order.
std::vector<Finding> check_deliveries(const History& history, const std::vector<const Attempt*>& commits);

}  // namespace stress
