#pragma once

#include "history.hpp"

#include <string>

namespace stress {

/// The row, or null.
const Row* find_row(const State& state, const RowId& id);

/// What a client that runs alone on `state` is told when it asks the question of `observation`.
std::string true_answer(const State& state, const Observation& observation);

/// Returns whether that changed anything.
bool apply_effect(State& state, const Effect& effect);

}  // namespace stress
