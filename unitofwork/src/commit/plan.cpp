#include "commit/plan.hpp"

#include "commit/checks.hpp"
#include "commit/giving_way.hpp"
#include "commit/reload.hpp"
#include "commit/write_steps.hpp"
#include "counters/adjustments.hpp"
#include "counters/numbers.hpp"
#include "drafts/store.hpp"
#include "locks/lock_steps.hpp"
#include "merge/conflicts.hpp"

#include <holdfast/offline_locks/detail/protocol.hpp>
#include <holdfast/orm/detail/stalls.hpp>

namespace holdfast::detail {
namespace {

void add_users_statements(Steps& steps, const Work& work, const PlanOptions& options) {
    if (options.hooks && !options.within) {
        steps.push_back({accept_stall_limit()});
    }
    if (options.within || options.hooks || !work.statements.empty()) {
        steps.push_back({end_own_writes()});
    }
    for (const Statement& statement : work.statements) {
        steps.push_back({statement});
    }
}

}  // namespace

Steps plan_commit(const Work& work, const Changes& changes, const PlanOptions& options) {
    const std::vector<LockRow> locks = written_locks(changes);
    const Demands demands{work, changes, locks};
    const WriteTiming writes{changes, demands};
    Steps steps;
    steps.reserve(16);
    add_proof_step(steps, work, changes, options.proof);
    if (work.has_draft()) {
        steps.push_back({drafts::consume(work), explain_stale});
    }
    const std::size_t first_gate = steps.size();
    if (!demands.gates.empty()) {
        steps.push_back({demands.gates.take()});
    }
    add_row_checks(steps, demands, &writes);
    if (!demands.unheld.empty()) {
        steps.push_back({locks::keep_takers_waiting(demands.unheld)});
    }
    add_checks_after_locks(steps, work, demands);
    add_lock_steps(steps, work, changes, locks, true);
    add_number_steps(steps, changes);
    writes.add_late_steps(steps);
    add_adjustment_steps(steps, changes);
    if (demands.gates.closes_any()) {
        limit_lock_waits(steps, first_gate, options.brief_wait);
    }
    add_users_statements(steps, work, options);
    add_reload_steps(steps, changes, Reload::where_triggers_ran);
    return steps;
}

Steps plan_validation(const Work& work, const Changes& changes, const PlanOptions& options) {
    const std::vector<LockRow> locks = written_locks(changes);
    const Demands demands{work, changes, locks};
    Steps steps;
    add_proof_check(steps, work, options.proof);
    if (work.has_draft()) {
        steps.push_back({drafts::expect_own(work), explain_stale});
    }
    add_row_checks(steps, demands, nullptr);
    add_checks_after_locks(steps, work, demands);
    add_lock_steps(steps, work, changes, locks, false);
    return steps;
}

}  // namespace holdfast::detail
