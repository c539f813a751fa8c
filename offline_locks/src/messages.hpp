#pragma once

#include <holdfast/offline_locks/policy.hpp>
#include <holdfast/orm/errors.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace holdfast::detail::locks {

/// What stands in the way of a request.
struct Obstacles {
    std::vector<Lock> holders{};
    std::vector<LockWaiter> waiters{};

    bool empty() const noexcept { return holders.empty() && waiters.empty(); }

    /// The resource to speak of. There must be an obstacle.
    const std::string& resource() const {
        return holders.empty() ? waiters.front().resource : holders.front().resource;
    }
};

/// `action` is a verb, such as "lock".
LockDenied lock_denied(std::string_view action, const LockOwner& asker, LockDenied::Reason reason, Obstacles obstacles);

LockLost lock_lost(std::vector<LostLock> lost);

}  // namespace holdfast::detail::locks
