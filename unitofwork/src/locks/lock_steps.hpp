#pragma once

// What a commit owes to offline locks.

#include "locks/locking.hpp"
#include "tracking/step.hpp"

namespace holdfast::detail {

/// The locks that the changes come under, which nobody else may hold.
std::vector<LockRow> written_locks(const Changes& changes);

/// The resources that the transaction must still hold: those it has taken, and those that its writes demand.
std::vector<std::string> own_locks(const Work& work, const Changes& changes);

/// Checks the transaction's own locks, and uses them up if `consume` is set. Then checks that nobody else holds one
/// of `written`, whose rows must be locked by now, so that no grant can slip in behind the check.
void add_lock_steps(Steps& steps, const Work& work, const Changes& changes, const std::vector<LockRow>& written,
                    bool consume);

}  // namespace holdfast::detail
