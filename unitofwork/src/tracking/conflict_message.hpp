#pragma once

#include "tracking/context.hpp"

#include <vector>

namespace holdfast::detail {

/// Tells the observer too.
[[noreturn]] void throw_conflict(const Context& context, std::vector<Stale> stale);

}  // namespace holdfast::detail
