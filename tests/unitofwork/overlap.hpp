#pragma once

#include <holdfast/testing/wait.hpp>

#include "shop.hpp"

#include <chrono>
#include <functional>
#include <future>

namespace holdfast::testing {

/// A commit, on a thread of its own, that has made all its checks and writes and stands just before its COMMIT.
class PausedCommit {
public:
    PausedCommit(Shop& shop, BusinessTransaction& tx) : server_{&shop.server}, barrier_{shop.server.connect()} {
        barrier_->run("SELECT pg_advisory_lock(1)");
        tx.execute_at_commit({"SELECT pg_advisory_xact_lock(1)"});
        commit_ = std::async(std::launch::async, [&tx] { tx.commit(); });
        server_->wait_for_blocked();
    }

    /// Lets the commit finish, and throws what it threw.
    void finish() {
        barrier_.reset();
        commit_.get();
    }

    /// Runs `work` until it has ended or waits on the server, then finishes the commit. Throws what either threw.
    void finish_during(const std::function<void()>& work) {
        std::future<void> other = std::async(std::launch::async, work);
        wait_until("the other work to end or wait", [&] {
            return other.wait_for(std::chrono::seconds{0}) == std::future_status::ready ||
                   server_->value<int>(
                       "SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid) "
                       "WHERE NOT granted AND datname = current_database()") > 1;
        });
        finish();
        other.get();
    }

private:
    TestDatabase* server_;
    std::future<void> commit_;
    std::optional<PlainConnection> barrier_;  // destroyed first, so that the commit can end
};

enum class Staging { later_requests, overlapping };

/// Commits `first` and then `second`, each from its draft or both at once on the server. Throws what either throws.
inline void commit_both(Shop& shop, Staging staging, BusinessTransaction& first, BusinessTransaction& second) {
    if (staging == Staging::overlapping) {
        PausedCommit{shop, first}.finish_during([&] { second.commit(); });
        return;
    }
    shop.next_request(first);
    shop.next_request(second);
    first.commit();
    second.commit();
}

/// Makes the test run once for each.
inline Staging each_staging() {
    Staging staging = Staging::later_requests;
    SUBCASE("in later requests") {}
    SUBCASE("overlapping on the server") {
        staging = Staging::overlapping;
    }
    return staging;
}

/// What a conflict names, as "changed orders 42" or "query orders".
inline Lines stale_in(const Conflict& conflict) {
    const Lines kinds{"changed", "removed", "appeared", "query", "draft"};
    Lines lines;
    for (const Stale& stale : conflict.stale()) {
        lines.push_back(kinds.at(static_cast<std::size_t>(stale.kind)) + ' ' + stale.table +
                        (stale.key.empty() ? "" : ' ' + stale.key));
    }
    return lines;
}

/// What the conflict names that `work` must throw.
template <class Work>
Lines stale_after(const Work& work) {
    return stale_in(thrown<Conflict>(work));
}

}  // namespace holdfast::testing
