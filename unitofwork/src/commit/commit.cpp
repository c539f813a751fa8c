#include "commit/commit.hpp"

#include "commit/plan.hpp"
#include "commit/show.hpp"
#include "merge/conflicts.hpp"

#include <holdfast/offline_locks/detail/protocol.hpp>
#include <holdfast/orm/detail/backoff.hpp>
#include <holdfast/orm/detail/digest.hpp>
#include <holdfast/orm/detail/refusal.hpp>
#include "query/loads.hpp"
#include "sql/checks.hpp"

#include <fmt/core.h>

#include <utility>

namespace holdfast::detail {
namespace {

constexpr int most_sendings = 5;

[[noreturn]] void throw_adjustment_failure(const Plan& plan, Plan::Step step, const Failure& failure) {
    const auto [change, adjustment] = plan.adjustments[step.index];
    const bool out_of_bounds = step.purpose == Purpose::bounds;
    ErrorFacts facts = out_of_bounds
                           ? ErrorFacts{.sqlstate = "23514", .server_message = "it is NULL or would leave its bounds"}
                           : failure.facts;
    facts.table = change->entry->table->name;
    facts.column = adjustment->column;
    facts.key = change->entry->key;
    const std::string attempt = fmt::format("Cannot adjust {}.{} of row {}", facts.table, facts.column, facts.key);
    if (!out_of_bounds && is_refusal(failure)) {
        throw DatabaseError{
            attempt + ": the write affected no row, so all was rolled back. Look for a trigger that skips it.", facts};
    }
    throw ConstraintViolation{fmt::format("{}: {}. Adjust it by less.", attempt, facts.server_message), facts};
}

/// Throws the error that the failure of a plan means. Returns if its cause has gone since, so that it is worth sending
/// again.
void explain(Context& context, const Changes& changes, const Plan& plan, const Failure& failure, bool last_try) {
    const Work& work = context.work;
    const Plan::Step step = failure.statement && *failure.statement < plan.steps.size() ? plan.steps[*failure.statement]
                                                                                        : Plan::Step{Purpose::other};
    const bool refused = is_refusal(failure);
    const std::string& state = failure.facts.sqlstate;
    if (step.purpose == Purpose::write) {
        throw_write_failure(plan.writes[step.index], failure, context.executor());
    } else if ((step.purpose == Purpose::adjustment || step.purpose == Purpose::bounds) &&
               (refused || state.starts_with("22") || state.starts_with("23"))) {
        throw_adjustment_failure(plan, step, failure);
    } else if (step.purpose == Purpose::receipt && (refused || state == "23505")) {
        if (const std::optional<StoredReceipt> stored =
                read_receipt(run_read(context.source, select_receipt(work.receipt_id)))) {
            throw_already_committed(*stored, stored->digest == changes.digest);
        }
    } else if (step.purpose == Purpose::freshness && refused) {
        throw_if_stale(context, changes, plan.own_locks, last_try);
    } else if (step.purpose == Purpose::own_locks && refused) {
        locks::throw_lost(context.executor(), work.owner, plan.own_locks);
    } else if (step.purpose == Purpose::others_locks && refused) {
        locks::throw_if_held(context.executor(), {work.owner, work.user}, plan.written_resources);
    } else {
        std::rethrow_exception(failure.error);
    }
    if (last_try) {
        throw Unavailable{"Cannot commit: others kept getting in the way, each for a moment. Try again."};
    }
}

PlanOptions plan_options(const Context& context) {
    // Inside the user's transaction there is no answer of our own to lose, so only an idempotency key needs a receipt.
    const bool receipt = context.within == nullptr || context.work.receipt_id != context.work.owner;
    return {receipt ? std::optional{context.core->options.receipt_lifetime} : std::nullopt, context.draft_writer};
}

void check_in_one_snapshot(Context& context, Changes& changes, const PlanOptions& options) {
    Plan plan = plan_validation(context.work, changes, options);
    Batch batch = context.batch();
    batch.statements = std::move(plan.statements);
    batch.options.isolation = Isolation::repeatable_read;
    batch.options.read_only = context.within == nullptr;  // a refusal inside needs the savepoint that writers get
    for (int sending = 1; !batch.statements.empty(); ++sending) {
        const Outcome outcome = context.executor().attempt(batch);
        if (!outcome.failure) {
            return;
        }
        explain(context, changes, plan, *outcome.failure, sending == most_sendings);
    }
}

/// Runs the user's code between the batch and COMMIT.
Outcome send_with_hooks(Context& context, const Batch& batch) {
    Outcome outcome;
    const auto run_in = [&](SystemTransaction& transaction) {
        outcome = transaction.attempt(batch);
        for (std::size_t hook = 0; !outcome.failure && hook < context.during_commit.size(); ++hook) {
            context.during_commit[hook](transaction);
        }
    };
    if (context.within != nullptr) {
        context.within->savepoint([&] { run_in(*context.within); });
        return outcome;
    }
    try {
        SystemTransaction transaction{*context.core->pool, batch.options};
        run_in(transaction);
        if (!outcome.failure) {
            transaction.commit();
        }
    } catch (const Error& error) {
        outcome.failure = {error.facts(), std::current_exception()};
    }
    if (!outcome.failure && !batch.afterwards.empty()) {
        context.executor().attempt({.statements = batch.afterwards, .keeps_session = true});
    }
    return outcome;
}

Changes changes_to_commit(Context& context) {
    try {
        if (const std::size_t open = context.work.clashes.size(); open != 0) {
            throw UsageError{
                fmt::format("Cannot commit while {} clashes are open. Resolve or accept each of clashes().", open)};
        }
        context.fill_keys();
        return find_changes(context.work);
    } catch (const Error&) {
        // The error says that nothing is stored, which an attempt in doubt must not belie.
        if (const std::optional<StoredReceipt> stored = context.unsettled ? settle(context) : std::nullopt) {
            throw_already_committed(*stored, false);
        }
        throw;
    }
}

/// Whether the attempt in doubt was stored, in which case the objects now show what it stored.
bool stored_after_all(Context& context, Changes& changes) {
    const std::optional<StoredReceipt> stored = settle(context);
    if (!stored) {
        return false;
    }
    if (stored->attempt != context.unsettled || stored->digest != changes.digest) {
        throw_already_committed(*stored, stored->digest == changes.digest);
    }
    const Reload reload{changes, Reload::all};
    try {
        reload.apply(run_reads(context.source, reload.statements()));
    } catch (const Unavailable& error) {
        throw Unavailable{
            fmt::format("The commit was stored, but what it generated could not be read. Call commit() again. {}",
                        error.what()),
            {.stored = Stored::yes}};
    }
    context.unsettled.reset();
    return true;
}

void store(Context& context, Changes& changes) {
    const PlanOptions options = plan_options(context);
    Plan plan = plan_commit(context.work, changes, options);
    const bool has_hooks = !context.during_commit.empty();
    Batch batch = context.batch();
    batch.statements = std::move(plan.statements);
    batch.keeps_session = context.work.statements.empty();
    if (!batch.keeps_session || has_hooks || context.within != nullptr) {
        batch.statements.push_back(end_own_writes());
    }
    append(batch.statements, context.work.statements);
    const Reload reload{changes, Reload::where_triggers_ran};
    const std::size_t first_reload = batch.statements.size();
    append(batch.statements, reload.statements());
    batch.afterwards = context.core->chores();

    for (int sending = 1;; ++sending) {
        const std::string attempt = random_id();
        if (options.receipt_lifetime) {
            set_attempt(batch.statements.front(), attempt);
        }
        const Outcome outcome = has_hooks ? send_with_hooks(context, batch) : context.executor().attempt(batch);
        if (!outcome.failure) {
            read_back(plan, outcome.results);
            reload.apply(std::span{outcome.results}.subspan(first_reload));
            return;
        }
        const ErrorFacts& facts = outcome.failure->facts;
        if (facts.stored == Stored::unknown && context.within == nullptr) {
            context.unsettled = attempt;
            if (stored_after_all(context, changes)) {
                return;
            }
            if (sending == most_sendings) {
                throw Unavailable{
                    "Cannot commit: the connection was lost each time, and nothing was stored. Try again later."};
            }
        } else if (!has_hooks || !facts.transient || context.within != nullptr || sending == most_sendings) {
            explain(context, changes, plan, *outcome.failure, sending == most_sendings);
        }
        back_off(sending - 1);
    }
}

void run_after_commit(const std::vector<std::function<void()>>& actions) {
    std::exception_ptr first;
    for (const std::function<void()>& action : actions) {
        try {
            action();
        } catch (...) {
            first = first ? first : std::current_exception();
        }
    }
    try {
        if (first) {
            std::rethrow_exception(first);
        }
    } catch (...) {
        std::throw_with_nested(
            Error{"The commit was stored, but an action that followed it threw. Do not repeat the work.",
                  {.stored = Stored::yes}});
    }
}

}  // namespace

void commit(Context& context) {
    Work& work = context.work;
    Changes changes = changes_to_commit(context);
    const bool only_reads = changes.written.empty() && work.statements.empty() && context.during_commit.empty() &&
                            work.locks.empty() && !work.revision && context.draft_writer.empty() &&
                            work.receipt_id == work.owner;
    const bool own_snapshot = context.within == nullptr || context.within->isolation() > Isolation::read_committed;
    if (context.unsettled && stored_after_all(context, changes)) {
        // The attempt in doubt was this very commit.
    } else if (only_reads && own_snapshot) {
        check_in_one_snapshot(context, changes, {});
    } else if (context.within != nullptr && own_snapshot) {
        throw UsageError{
            "Cannot write within a system transaction above READ COMMITTED: it would not see newer locks and rows. Use "
            "READ COMMITTED."};
    } else {
        store(context, changes);
    }
    context.phase = Phase::committed;
    work.locks.clear();
    context.after_commit.insert(context.after_commit.begin(), [&] { show_committed_state(changes); });
    run_after_commit(std::exchange(context.after_commit, {}));
}

void validate(Context& context) {
    context.fill_keys();
    Changes changes = find_changes(context.work);
    check_in_one_snapshot(context, changes, plan_options(context));
}

std::optional<StoredReceipt> settle(Context& context) {
    const DatabaseOptions& options = context.core->options;
    Batch batch = context.batch();
    batch.statements = settle_attempt(context.work, context.unsettled.value(), options.receipt_lifetime);
    batch.idempotent = true;
    const auto deadline = std::chrono::steady_clock::now() + options.settle_time;
    for (int attempt = 0;; ++attempt) {
        const Outcome outcome = context.executor().attempt(batch);
        if (!outcome.failure) {
            std::optional<StoredReceipt> stored = read_receipt(outcome.results.back());
            if (!stored) {
                context.unsettled.reset();
            }
            return stored;
        }
        if (std::chrono::steady_clock::now() >= deadline) {
            throw CommitInDoubt{
                "Cannot tell whether the commit was stored: its answer was lost, and the server has been out of "
                "reach since. Call commit() again, which never stores it twice."};
        }
        back_off(attempt);
    }
}

}  // namespace holdfast::detail
