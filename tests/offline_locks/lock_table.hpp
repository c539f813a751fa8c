#pragma once

#include <holdfast/offline_locks/lock_manager.hpp>
#include <holdfast/testing/test.hpp>
#include <holdfast/testing/wait.hpp>

#include <chrono>
#include <future>
#include <string>
#include <vector>

namespace holdfast::testing {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

inline const LockOwner martin{"martin-1", "martin"};
inline const LockOwner david{"david-1", "david"};
inline const LockOwner carol{"carol-1", "carol"};
inline const LockPolicy patient{.wait = 1min};
inline const LockPolicy detecting{.wait = 1min, .detect_deadlocks = true};

inline LockRequest shared(const std::string& resource) {
    return {resource, LockMode::shared};
}

template <class Work>
auto in_background(Work work) {
    return std::async(std::launch::async, std::move(work));
}

/// A database with the lock table, a manager, and a witness.
struct LockTable {
    TestDatabase db{};
    LockManager manager{db.url()};

    /// Each live lock as "resource|mode|user".
    Lines held() {
        return db.rows(
            "SELECT resource, mode, user_name FROM holdfast.locks WHERE expires_at > clock_timestamp() ORDER BY 1, 3");
    }

    void lapse(const Lock& lock) {
        db.run("UPDATE holdfast.locks SET expires_at = clock_timestamp() WHERE token = " + std::to_string(lock.token));
    }

    Timestamp server_time() { return db.value<Timestamp>("SELECT clock_timestamp()"); }

    LockDenied denied(const LockOwner& owner, const LockRequest& request, const LockPolicy& policy = {}) const {
        return thrown<LockDenied>([&] { manager.acquire(owner, request, policy); });
    }

    void wait_until_queued(const LockOwner& owner) const {
        wait_until(owner.user + " to queue", [&] { return !manager.waiters({.owner = owner.id}).empty(); });
    }

    /// Returns once the owner is in a queue.
    std::future<Lock> queue(const LockOwner& owner, const LockRequest& request,
                            const LockPolicy& policy = patient) const {
        auto lock = in_background([=, this] { return manager.acquire(owner, request, policy); });
        wait_until_queued(owner);
        return lock;
    }
};

}  // namespace holdfast::testing
