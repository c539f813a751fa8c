#pragma once

#include <holdfast/mappers/reader.hpp>
#include <holdfast/orm/detail/process_local.hpp>
#include <holdfast/unitofwork/commit_token.hpp>
#include <holdfast/unitofwork/options.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

namespace holdfast::detail {

/// Covers all that `primary` has committed, even without waiting for its disk.
CommitToken current_token(Pool& primary);

/// Decides for each untracked read whether the replica may serve it. Thread-safe and fork-safe.
///
/// Lag is judged by a mark: where the primary's log stood at a known time. A replica that has replayed a mark younger
/// than `max_lag` is fresh enough. Unlike the age of the last replayed commit, this also holds on an idle primary.
class Replica : public std::enable_shared_from_this<Replica> {
public:
    Replica(std::shared_ptr<Pool> primary, ReplicaOptions options);

    /// Reads that see at least the position `token`.
    Source source(std::uint64_t token, Settings settings);

    Outcome read(const Batch& batch, std::uint64_t token);
    Pool& pool_for_stream(std::uint64_t token);

private:
    using Clock = std::chrono::steady_clock;

    struct Knowledge {
        std::uint64_t mark = 0;
        Clock::time_point mark_expires{};
        std::uint64_t replayed = 0;
        std::optional<Clock::time_point> shunned_until{};  ///< Set until the replica has been found well again.
    };

    struct Guarded {
        std::mutex mutex;
        Knowledge knowledge;
    };

    template <class Use>
    auto with_knowledge(const Use& use) {
        Guarded& guarded = guarded_.get();
        const std::lock_guard lock{guarded.mutex};
        return use(guarded.knowledge);
    }

    /// The position that the read needs, if the replica has reached it.
    std::optional<std::uint64_t> admit(std::uint64_t token, bool ask_afresh);
    std::uint64_t renew_mark();
    std::uint64_t await_replay(std::uint64_t position);
    void shun(Clock::time_point tried_at);

    std::shared_ptr<Pool> primary_;
    ReplicaOptions options_;
    Pool pool_;
    ProcessLocal<Guarded> guarded_;
};

}  // namespace holdfast::detail
