#pragma once

#include "tracking/step.hpp"

namespace holdfast::detail {

enum class Reload { all, where_triggers_ran };

/// Loads written aggregates again, for when the writes' own results do not tell all that was stored.
void add_reload_steps(Steps& steps, const Changes& changes, Reload which);

}  // namespace holdfast::detail
