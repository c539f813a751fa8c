#include "write/safeguards.hpp"

#include <holdfast/orm/detail/refusal.hpp>
#include "sql/checks.hpp"
#include "sql/tuples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace holdfast::detail {
namespace {

constexpr std::string_view hidden_rows = "a policy may hide what a cascade reaches";

// The server counts the rows that this transaction changes, whoever may see them. $1 is a table, and $2 says whether
// only deletions count.
constexpr std::string_view changed_rows_sql =
    "(SELECT sum(pg_stat_get_xact_tuples_deleted(part) + CASE WHEN $2::bool THEN 0 ELSE "
    "pg_stat_get_xact_tuples_updated(part) END) FROM (SELECT $1::oid UNION SELECT relid::oid FROM "
    "pg_partition_tree($1::oid)) parts (part))";

bool sets_off(const Cascade& cascade, const RowWrite& write) {
    return write.verb == Verb::remove ? cascade.on_delete
                                      : write.verb == Verb::update &&
                                            std::ranges::any_of(*write.assignments, [&](const Assignment& assignment) {
                                                return contains(cascade.on_update, assignment.column);
                                            });
}

/// What changes with each write of the row `t`.
std::string edition_sql(const Table& table) {
    return fmt::format("ROW({})::text",
                       table.is_view ? column_list(table, all_columns(table), "t") : "t.tableoid, t.ctid");
}

std::string written_rows(const Tuples& keys, std::string_view join = "") {
    return fmt::format("FROM {}, {} {} WHERE {}", keys.relation(), row_source(keys.table, "t", Sight::all), join,
                       keys.same_key());
}

/// The safeguards of one statement.
class Safeguards {
public:
    explicit Safeguards(const std::vector<RowWrite>& writes) : writes_{writes}, table_{*writes.front().table} {
        for (const RowWrite& write : writes) {
            rows_.push_back(&write.row());
        }
    }

    void look_at(const Cascade& cascade) {
        // The rows are locked first, so that no new reference can come between the look and the write.
        if (!std::exchange(locked_, true)) {
            add(before, hold_rows(table_, rows_, RowLock::remove), Aim::look);
        }
        const auto text = [&](const Tuples& keys) {
            return fmt::format(
                "SELECT CASE WHEN row_security_active('{}'::oid) OR row_security_active('{}'::oid) THEN "
                "holdfast.refuse('{}') "
                "WHEN EXISTS (SELECT {}) THEN holdfast.refuse('a cascade would change rows unseen') END",
                table_.gate.oid, cascade.counted, hidden_rows, written_rows(keys, cascade.join));
        };
        add(before, {over_keys(Shape{"cascade"}.add(&cascade - table_.cascades.data()), text)}, Aim::look, &cascade);
    }

    void count(const Cascade& cascade) {
        const bool only_deletions = cascade.deletes && (!cascade.returns || writes_.front().verb == Verb::remove);
        if (!counted_.emplace(cascade.counted, only_deletions).second) {
            return;
        }
        const std::string setting = fmt::format("holdfast.changed_{}", counted_.size());
        add(before,
            {sql(fmt::format("SELECT CASE WHEN current_setting('track_counts')::bool THEN set_config($3, {}::text, "
                             "true) ELSE holdfast.refuse('track_counts is off')::text END",
                             changed_rows_sql),
                 cascade.counted, only_deletions, setting)},
            Aim::count_before, &cascade);
        add(after,
            {sql(fmt::format("SELECT holdfast.refuse('a cascade has changed rows unseen') WHERE {} > "
                             "current_setting($3)::numeric + $4::int8",
                             changed_rows_sql),
                 cascade.counted, only_deletions, setting, cascade.returns ? std::ssize(rows_) : 0)},
            Aim::count_after, &cascade);
    }

    /// A rule may drop the write or send it elsewhere, and the statement cannot tell.
    void verify() {
        if (writes_.front().verb == Verb::remove) {
            return add(after, expect_missing(table_, rows_, Sight::all), Aim::verify);
        }
        const auto note = [&](const Tuples& keys) {
            return fmt::format("SELECT set_config('holdfast.editions', ARRAY(SELECT {} {})::text, true) IS NULL",
                               edition_sql(table_), written_rows(keys));
        };
        const auto compare = [&](const Tuples& keys) {
            return keys.refuse_unless_as_many(
                fmt::format(
                    "(SELECT {} AND {} NOT IN (SELECT unnest(current_setting('holdfast.editions')::text[]))) new",
                    written_rows(keys), edition_sql(table_)),
                "a write passed a row by");
        };
        add(before, {over_keys(Shape{"editions"}, note)}, Aim::verify);
        add(after, {over_keys(Shape{"new editions"}, compare)}, Aim::verify);
    }

    std::vector<PlannedWrite> before;
    std::vector<PlannedWrite> after;

private:
    template <class Text>
    Statement over_keys(const Shape& shape, const Text& text) const {
        return over_rows(table_, shape, rows_, table_.identity, text);
    }

    void add(std::vector<PlannedWrite>& side, std::vector<Statement> statements, Aim aim,
             const Cascade* cascade = nullptr) {
        for (Statement& statement : statements) {
            side.push_back({std::move(statement), {writes_, {}, aim, cascade}});
        }
    }

    const std::vector<RowWrite>& writes_;
    const Table& table_;
    std::vector<const Record*> rows_;
    bool locked_ = false;
    std::set<std::pair<std::uint32_t, bool>> counted_;
};

}  // namespace

void add_safeguarded(std::vector<PlannedWrite>& planned, PlannedWrite write, const Lessons& lessons) {
    const RowWrite& first = write.step.rows.front();
    const Table& table = *first.table;
    const auto is_set_off = [&](const Cascade& cascade) { return sets_off(cascade, first); };
    if (!table.has_rules && std::ranges::none_of(table.cascades, is_set_off)) {
        planned.push_back(std::move(write));
        return;
    }
    Safeguards safeguards{write.step.rows};
    const auto can_look = lessons.can_look.find(&table);
    for (const Cascade& cascade : table.cascades) {
        if (!is_set_off(cascade)) {
            continue;
        }
        if (cascade.join.empty() || (can_look != lessons.can_look.end() ? !can_look->second : cascade.screened)) {
            safeguards.count(cascade);
        } else {
            safeguards.look_at(cascade);
        }
    }
    if (table.has_rules) {
        safeguards.verify();
    }
    append(planned, std::move(safeguards.before));
    planned.push_back(std::move(write));
    append(planned, std::move(safeguards.after));
}

bool could_not_look(const Failure& failure) {
    return failure.facts.sqlstate == "42501" ||
           (is_refusal(failure) && failure.facts.server_message.ends_with(hidden_rows));
}

}  // namespace holdfast::detail
