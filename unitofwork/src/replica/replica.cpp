#include "replica/replica.hpp"

#include <holdfast/orm/detail/backoff.hpp>
#include <holdfast/orm/detail/limits.hpp>

#include <algorithm>

namespace holdfast::detail {
namespace {

constexpr std::chrono::seconds shortest_shunning{1};
constexpr std::chrono::seconds longest_shunning{60};

// A server that is no standby follows nobody, so it counts as having replayed nothing.
constexpr const char* replayed_position_sql =
    "SELECT CASE WHEN pg_catalog.pg_is_in_recovery() THEN pg_catalog.pg_last_wal_replay_lsn() - '0/0' ELSE 0 END";

Batch position_query(std::string text) {
    return {.statements = {{std::move(text)}}, .options = {.read_only = true}, .keeps_session = true};
}

std::uint64_t position_in(const Result& result) {
    return static_cast<std::uint64_t>(result.get<std::int64_t>());
}

/// The "primary" may itself be a standby, which the replica follows in turn.
std::uint64_t log_position(Pool& primary, const std::string& function) {
    return position_in(primary
                           .run(position_query("SELECT CASE WHEN pg_catalog.pg_is_in_recovery() THEN "
                                               "pg_catalog.pg_last_wal_replay_lsn() ELSE pg_catalog." +
                                               function + "() END - '0/0'"))
                           .front());
}

PoolOptions replica_pool_options(PoolOptions options) {
    options.timeouts.connect = std::chrono::seconds{2};  // the least that libpq takes
    return options;
}

class ReplicaReads final : public Executor {
public:
    ReplicaReads(std::shared_ptr<Replica> replica, std::uint64_t token) : replica_{std::move(replica)}, token_{token} {}

    Outcome attempt(const Batch& batch) override { return replica_->read(batch, token_); }

    Result execute(const Statement& statement) override {
        return run({.statements = {statement}, .options = {.read_only = true}}).front();
    }

private:
    std::shared_ptr<Replica> replica_;
    std::uint64_t token_;
};

}  // namespace

CommitToken current_token(Pool& primary) {
    return CommitToken{log_position(primary, "pg_current_wal_insert_lsn")};
}

Replica::Replica(std::shared_ptr<Pool> primary, ReplicaOptions options)
    : primary_{std::move(primary)},
      options_{std::move(options)},
      pool_{options_.url, replica_pool_options(primary_->options())} {}

Source Replica::source(std::uint64_t token, Settings settings) {
    return {std::make_shared<ReplicaReads>(shared_from_this(), token), primary_, std::move(settings),
            [self = shared_from_this(), token]() -> Pool& { return self->pool_for_stream(token); }};
}

Outcome Replica::read(const Batch& batch, std::uint64_t token) {
    std::optional<std::uint64_t> needed;
    try {
        needed = admit(token, false);
    } catch (const Error& error) {
        return {.failure = Failure{error.facts(), std::current_exception()}};
    }
    if (needed) {
        // A replica that has restarted can be behind what it had replayed, so each read asks again in its own trip.
        Batch checked = batch;
        checked.statements.insert(checked.statements.begin(), {replayed_position_sql});
        const Clock::time_point start = Clock::now();
        Outcome outcome = pool_.attempt(checked);
        if (outcome.results.empty() || position_in(outcome.results.front()) < *needed ||
            (outcome.failure && !outcome.failure->statement)) {
            shun(start);
        } else if (!outcome.failure || outcome.failure->facts.sqlstate == "57014") {
            // Any other refusal may be due to the replica, but a query that timed out would only burden the primary.
            outcome.results.erase(outcome.results.begin());
            if (outcome.failure) {
                --*outcome.failure->statement;
            }
            return outcome;
        }
    }
    return primary_->attempt(batch);
}

Pool& Replica::pool_for_stream(std::uint64_t token) {
    return admit(token, true) ? pool_ : *primary_;
}

std::optional<std::uint64_t> Replica::admit(std::uint64_t token, bool ask_afresh) {
    const Clock::time_point start = Clock::now();
    const Knowledge known = with_knowledge([&](Knowledge& knowledge) {
        const Knowledge before = knowledge;
        if (knowledge.shunned_until && *knowledge.shunned_until <= start) {
            knowledge.shunned_until = start + longest_shunning;  // this read tries it, and no other waits with it
        }
        return before;
    });
    if (known.shunned_until > start) {
        return std::nullopt;
    }
    const std::uint64_t mark = known.mark_expires > start ? known.mark : renew_mark();
    const std::uint64_t needed = std::max(mark, token);
    if (known.replayed >= needed && !known.shunned_until && !ask_afresh) {
        return needed;
    }
    const std::uint64_t replayed = await_replay(needed);
    if (replayed < mark) {
        shun(start);
    } else {
        with_knowledge([&](Knowledge& knowledge) {
            knowledge.replayed = replayed;
            knowledge.shunned_until.reset();
        });
    }
    return replayed >= needed ? std::optional{needed} : std::nullopt;
}

std::uint64_t Replica::renew_mark() {
    const Clock::time_point asked = Clock::now();
    try {
        // Only what is flushed gets sent, so an idle replica might never reach the position of a token.
        const std::uint64_t mark = log_position(*primary_, "pg_current_wal_flush_lsn");
        with_knowledge([&](Knowledge& knowledge) {
            knowledge.mark = mark;
            knowledge.mark_expires = asked + bounded(options_.max_lag);
        });
        return mark;
    } catch (const Error&) {
        shun(asked);
        throw;
    }
}

/// Returns how far the replica has come by the end of the wait, or 0 if it cannot tell.
std::uint64_t Replica::await_replay(std::uint64_t position) {
    const Clock::time_point deadline = Clock::now() + bounded(options_.wait);
    for (int poll = 0;; ++poll) {
        const Outcome outcome = pool_.attempt(position_query(replayed_position_sql));
        const std::uint64_t replayed = outcome.failure ? 0 : position_in(outcome.results.front());
        if (replayed == 0 || replayed >= position || Clock::now() >= deadline) {
            return replayed;
        }
        back_off(poll, std::chrono::milliseconds{10});
    }
}

/// For ten times as long as the try took, so that a dead replica costs a bounded share of the time.
void Replica::shun(Clock::time_point tried_at) {
    const Clock::time_point now = Clock::now();
    const auto pause = std::clamp<Clock::duration>((now - tried_at) * 10, shortest_shunning, longest_shunning);
    with_knowledge([&](Knowledge& knowledge) { knowledge.shunned_until = now + pause; });
}

}  // namespace holdfast::detail
