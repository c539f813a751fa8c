#pragma once

#include "tracking/context.hpp"

#include <vector>

namespace holdfast::detail {

void lock_targets(Context& context, const std::vector<LockTarget>& targets, const LockOptions& options);
void unlock_target(Context& context, const LockTarget& target);

}  // namespace holdfast::detail
