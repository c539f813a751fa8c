#include "commit/checks.hpp"

#include "merge/conflicts.hpp"
#include "write/references.hpp"

namespace holdfast::detail {
namespace {

void add_checks(Steps& steps, std::vector<Statement> statements) {
    for (Statement& statement : statements) {
        steps.push_back({std::move(statement), explain_stale});
    }
}

/// To lock a row takes the right to update it. Without that, the statement is refused, or a policy hides the row from
/// it.
void explain_locking_check(const Table& table, RowLock lock, const Setback& setback) {
    const bool lacks_right = setback.failure.facts.sqlstate == "42501";
    if (!lacks_right) {
        explain_stale(setback);
    }
    if (lacks_right || table.may_hide_from_locks()) {
        Lessons& lessons = setback.changes.lessons;
        table.locks_refused = true;
        if (lock != RowLock::share) {
            lessons.unlockable.insert(&table);
        }
        ++lessons.count;
    }
}

void add_marked_key_checks(Steps& steps, const Table& table, Records rows) {
    for (Statement& statement : expect_missing(table, rows, Sight::deleted)) {
        steps.push_back({std::move(statement), [&table](const Setback& setback) {
                             setback.rethrow_unless_refusal();
                             throw ConstraintViolation{"Cannot add to " + table.name +
                                                           ": a removed row keeps the key. Restore or purge that.",
                                                       {.sqlstate = "23505", .table = table.name}};
                         }});
    }
}

void add_run(Steps& steps, const RowDemand& first, Records run, RowLock lock, Turns turns) {
    const Table& table = *first.table;
    for (Statement& statement : first.must_exist ? expect_rows(table, run, first.compared, lock, turns, first.sight)
                                                 : hold_rows(table, run, lock, turns)) {
        steps.push_back({std::move(statement), [&table, lock](const Setback& setback) {
                             lock == RowLock::none ? explain_stale(setback)
                                                   : explain_locking_check(table, lock, setback);
                         }});
    }
}

}  // namespace

void add_row_checks(Steps& steps, const Demands& demands, const WriteTiming* writes, Turns turns) {
    if (demands.outdated_etag) {
        add_checks(steps, {{"SELECT holdfast.refuse('an ETag does not match')"}});
    }
    const RowDemand* first = nullptr;
    std::vector<const Record*> run;
    const auto end_run = [&] {
        if (!run.empty()) {
            add_run(steps, *first, run, writes != nullptr ? first->lock : RowLock::none, turns);
            run.clear();
        }
    };
    for (const auto& [place, row] : demands.rows) {
        if (std::optional<Step> write = writes != nullptr ? writes->early_step(row, turns) : std::nullopt) {
            end_run();
            steps.push_back(std::move(*write));
            continue;
        }
        if (run.empty() || !row.alike(*first)) {
            end_run();
            first = &row;
        }
        run.push_back(row.record);
    }
    end_run();
}

void add_checks_after_locks(Steps& steps, const Work& work, const Demands& demands) {
    for (const auto& [index, rows] : demands.with_children) {
        add_checks(steps, expect_children(*rows.first, rows.second));
    }
    for (const auto& [index, rows] : demands.missing) {
        add_checks(steps, expect_missing(*rows.first, rows.second));
    }
    for (const auto& [index, rows] : demands.unindexed_keys) {
        add_marked_key_checks(steps, *rows.first, rows.second);
    }
    for (const auto& [signature, query] : work.queries) {
        steps.push_back({expect_answer(*query.table, query.query, query.answer), explain_stale});
    }
}

void add_reference_checks(Steps& steps, const Changes& changes) {
    for (ReferenceCheck& check : check_references(changes.writes)) {
        Statement statement = std::move(check.statement);
        steps.push_back({std::move(statement), [check = std::move(check)](const Setback& setback) {
                             setback.rethrow_unless_refusal();
                             check.throw_violation();
                         }});
    }
}

}  // namespace holdfast::detail
