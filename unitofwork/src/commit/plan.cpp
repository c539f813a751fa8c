#include "commit/plan.hpp"

#include "locks/locking.hpp"
#include "receipts/receipts.hpp"

#include <holdfast/offline_locks/detail/protocol.hpp>
#include "sql/checks.hpp"
#include "sql/tuples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

// A check that must see what a lock waited for is a statement of its own, after the one that takes the lock: at
// READ COMMITTED only a new statement gets a new snapshot.

namespace holdfast::detail {
namespace {

/// A root row to lock, and what to check of it.
struct RowDemand {
    const Table* table;
    const Record* record;
    RowLock lock = RowLock::none;
    bool must_exist = false;
    Columns compared{};

    bool alike(const RowDemand& other) const {
        return table == other.table && lock == other.lock && must_exist == other.must_exist &&
               compared == other.compared;
    }
};

/// Rows grouped by table, in an order that does not vary between runs.
class RowsByTable {
public:
    void add(const Table& table, const Record& row) {
        auto found =
            std::find_if(groups_.begin(), groups_.end(), [&](const auto& group) { return group.first == &table; });
        (found != groups_.end() ? *found : groups_.emplace_back(&table, 0)).second.push_back(&row);
    }

    const auto& groups() const { return groups_; }

private:
    std::vector<std::pair<const Table*, std::vector<const Record*>>> groups_;
};

class Planner {
public:
    Planner(const Work& work, Changes& changes, const PlanOptions& options, bool commits)
        : work_{work}, changes_{changes}, options_{options}, commits_{commits} {
        auto change = changes.aggregates.begin();
        for (const Entry& entry : work.entries) {
            const bool has_change = change != changes.aggregates.end() && change->entry == &entry;
            survey(entry, has_change ? &*change++ : nullptr);
        }
        for (const auto& [signature, query] : work.queries) {
            close_gates(*query.table);
        }
    }

    Plan commit() && {
        if (options_.receipt_lifetime) {
            add(Purpose::receipt, insert_receipt(work_, changes_.digest, changes_.written, *options_.receipt_lifetime));
        }
        add_draft_check("WITH d AS (DELETE {} RETURNING 1) SELECT holdfast.refuse() FROM d");
        add(Purpose::other, take_gates(gates_));
        add_freshness_checks();
        add_lock_checks(locks::consume);
        add_numbers();
        add_writes();
        add_adjustments();
        return std::move(plan_);
    }

    Plan validation() && {
        if (options_.receipt_lifetime) {
            add(Purpose::receipt, refuse_if_receipt(work_.receipt_id));
        }
        add_draft_check("SELECT holdfast.refuse() {}");
        add_freshness_checks();
        add_lock_checks(locks::require_held);
        return std::move(plan_);
    }

private:
    void survey(const Entry& entry, const Change* change) {
        const Table& table = *entry.table;
        const bool written = change != nullptr && change->written;
        const bool adjusted = change != nullptr && change->adjusted;
        stale_etag_ = stale_etag_ || entry.stale_etag;
        if (written || adjusted) {
            gates_.try_emplace(table.quoted, Gate::shared);
        }
        if (entry.missed) {
            close_gates(table);
            missing_.add(table, key_only(table, entry.key));
        }
        if (entry.checked()) {
            const bool removes = written && (!entry.present || entry.replaced);
            const RowLock lock = removes ? RowLock::remove : written || adjusted ? RowLock::write : RowLock::share;
            RowDemand& row = demand(table, entry.key, table.read_only ? RowLock::none : lock, &*entry.base);
            row.compared = entry.compared(change != nullptr && change->after ? &*change->after : nullptr);
            row.must_exist = true;
            if (table.read_only) {
                close_gates(table);
            }
            // A NULL version is that of a row which no Holdfast commit has touched, so it vouches for nothing.
            if (entry.covers_children() && !table.children.empty() &&
                !(table.version_covers_children() && version_of(table, *entry.base))) {
                with_children_.add(table, *entry.base);
            }
        } else if (adjusted && !entry.present) {
            demand(table, entry.key, RowLock::write).must_exist = true;
        }
        if (written) {
            survey_locks(entry, *change);
        }
    }

    void survey_locks(const Entry& entry, const Change& change) {
        if (entry.base) {
            claim_for_use(work_, entry, *entry.base, Use::edit, not_held_);
        }
        for (const std::optional<Record>* state : {&entry.base, &change.after}) {
            if (!*state || (!entry.base && !entry.table->lock_owner)) {
                continue;
            }
            // Taking a lock holds its row, so with that row locked no grant can slip in behind the check.
            const auto [table, key] = entry.lock_row(**state);
            demand(*table, key, RowLock::write);
            written_resources_.insert(resource_name(*table, key));
        }
    }

    RowDemand& demand(const Table& table, const std::string& key, RowLock lock, const Record* record = nullptr) {
        RowDemand& row = rows_.try_emplace({table.qualified, key, &table}, RowDemand{&table, nullptr}).first->second;
        row.record = record != nullptr ? record : row.record != nullptr ? row.record : &key_only(table, key);
        row.lock = commits_ ? std::max(row.lock, lock) : RowLock::none;
        return row;
    }

    const Record& key_only(const Table& table, const std::string& key) {
        return key_records_.emplace_back(key_record(table, key));
    }

    void close_gates(const Table& table) {
        for (const std::string& gate : table.gates) {
            gates_[gate] = Gate::exclusive;
        }
    }

    /// `select` is the query up to its HAVING, with a place for the draft as this transaction last knew or wrote it.
    void add_draft_check(fmt::format_string<std::string_view> select) {
        if (work_.revision || !options_.draft_writer.empty()) {
            const std::string text =
                fmt::format(select, std::string_view{"FROM holdfast.drafts WHERE id = $1 AND (revision = $2 OR "
                                                     "split_part(revision, '.', 1) = $3)"}) +
                " HAVING count(*) = 0 AND $2 IS NOT NULL";
            add(Purpose::freshness, sql(text, work_.draft_id, work_.revision, options_.draft_writer));
        }
    }

    void add_freshness_checks() {
        if (stale_etag_) {
            add(Purpose::freshness, Statement{"SELECT holdfast.refuse()"});
        }
        std::vector<const Record*> run;
        for (auto row = rows_.begin(); row != rows_.end(); ++row) {
            const RowDemand& first = row->second;
            run.push_back(first.record);
            if (std::next(row) == rows_.end() || !std::next(row)->second.alike(first)) {
                add(Purpose::freshness, first.must_exist ? expect_rows(*first.table, run, first.compared, first.lock)
                                                         : hold_rows(*first.table, run, first.lock));
                run.clear();
            }
        }
        for (const auto& [table, rows] : with_children_.groups()) {
            add(Purpose::freshness, expect_children(*table, rows));
        }
        for (const auto& [table, rows] : missing_.groups()) {
            add(Purpose::freshness, expect_missing(*table, rows));
        }
        for (const auto& [signature, query] : work_.queries) {
            add(Purpose::freshness, expect_answer(*query.table, query.query, query.answer));
        }
    }

    void add_lock_checks(Statement (&check_own)(const std::string&, std::span<const std::string>)) {
        std::vector<std::string>& own = plan_.own_locks = held_resources(work_);
        for (const auto& [resource, claim] : not_held_) {
            if (const auto held = work_.locks.find(resource); held == work_.locks.end() || held->second.released) {
                own.push_back(resource);
            }
        }
        // Another tab on the same draft may have left locks that this one knows nothing of.
        if (!own.empty() || !work_.locks.empty() || (commits_ && work_.revision)) {
            add(Purpose::own_locks, check_own(work_.owner, own));
        }
        plan_.written_resources.assign(written_resources_.begin(), written_resources_.end());
        if (!written_resources_.empty()) {
            add(Purpose::others_locks, locks::require_free(work_.owner, plan_.written_resources));
        }
    }

    void add_numbers() {
        std::size_t index = 0;
        for (const auto& [series, count] : changes_.numbers_taken) {
            add(Purpose::other, sql("WITH n AS (INSERT INTO holdfast.numbers AS n VALUES ($1, $2) ON CONFLICT (series) "
                                    "DO UPDATE SET last = n.last + "
                                    "excluded.last RETURNING last) SELECT set_config($3, last::text, true) FROM n",
                                    series, count, series_setting(index++)));
        }
    }

    void add_writes() {
        plan_.writes = plan_writes(changes_.writes);
        for (std::size_t index = 0; index < plan_.writes.size(); ++index) {
            add(Purpose::write, std::move(plan_.writes[index].statement), index);
        }
    }

    void add_adjustments() {
        for (Change& change : changes_.aggregates) {
            for (const Adjustment& adjustment : change.entry->adjustments) {
                add_adjustment(*change.entry, adjustment, plan_.adjustments.size());
                plan_.adjustments.emplace_back(&change, &adjustment);
            }
        }
    }

    void add_adjustment(const Entry& entry, const Adjustment& adjustment, std::size_t index) {
        const Table& table = *entry.table;
        const Column& column = table.columns[table.named(adjustment.column).value()];
        Tuples key{table, table.identity};
        key.add(key_only(table, entry.key).values, table.identity);
        const auto add_on_row = [&](Purpose purpose, Statement statement) {
            statement.sql = fmt::format(fmt::runtime(statement.sql), table.quoted, column.quoted,
                                        key.relation(statement, {0, 1}), matches_tuple(table, table.identity));
            add(purpose, std::move(statement), index);
        };
        add_on_row(Purpose::adjustment,
                   sql("WITH w AS (UPDATE {0} t SET {1} = t.{1} + $1::numeric FROM {2} WHERE {3} RETURNING t.{1} AS v) "
                       "SELECT max(v), CASE WHEN count(*) = 0 THEN holdfast.refuse() END FROM w",
                       adjustment.difference));
        if (const Bounds& bounds = adjustment.bounds; bounds.at_least || bounds.at_most || column.catalog.nullable) {
            add_on_row(Purpose::bounds,
                       sql("SELECT holdfast.refuse() FROM {0} t, {2} WHERE {3} HAVING bool_and(t.{1} BETWEEN "
                           "coalesce($1::numeric, t.{1}) AND coalesce($2::numeric, t.{1})) IS NOT TRUE",
                           bounds.at_least, bounds.at_most));
        }
    }

    void add(Purpose purpose, Statement statement, std::size_t index = 0) {
        plan_.statements.push_back(std::move(statement));
        plan_.steps.push_back({purpose, index});
    }

    void add(Purpose purpose, std::vector<Statement> statements) {
        for (Statement& statement : statements) {
            add(purpose, std::move(statement));
        }
    }

    const Work& work_;
    Changes& changes_;
    const PlanOptions& options_;
    bool commits_;
    bool stale_etag_ = false;
    std::map<std::string, Gate> gates_;
    std::map<std::tuple<std::string_view, std::string, const Table*>, RowDemand>
        rows_;  // the one global order of locking
    std::deque<Record> key_records_;
    RowsByTable with_children_;
    RowsByTable missing_;
    LockClaims not_held_;
    std::set<std::string> written_resources_;
    Plan plan_;
};

}  // namespace

Plan plan_commit(const Work& work, Changes& changes, const PlanOptions& options) {
    return Planner{work, changes, options, true}.commit();
}

Plan plan_validation(const Work& work, Changes& changes, const PlanOptions& options) {
    return Planner{work, changes, options, false}.validation();
}

}  // namespace holdfast::detail
