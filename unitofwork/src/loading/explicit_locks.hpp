#pragma once

#include "tracking/context.hpp"

#include <vector>

namespace holdfast::detail {

void lock_targets(Context& context, const std::vector<LockTarget>& targets, const LockOptions& options);

/// The name of the lock that stands for the target.
std::string resource_of(Context& context, const LockTarget& target);

}  // namespace holdfast::detail
