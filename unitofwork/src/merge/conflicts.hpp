#pragma once

#include "commit/plan.hpp"
#include "tracking/context.hpp"

#include <string>
#include <vector>

namespace holdfast::detail {

/// After a failed check: asks what is stale, and throws the `Conflict` that reports it. If nothing is any more, it
/// returns, unless `insist` is set. `LockLost` on one of `own_locks` comes first, being the cause of any change.
void throw_if_stale(const Context& context, const Changes& changes, const std::vector<std::string>& own_locks,
                    bool insist);

[[noreturn]] void throw_conflict(const Context& context, std::vector<Stale> stale);

}  // namespace holdfast::detail
