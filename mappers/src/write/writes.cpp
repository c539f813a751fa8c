#include "write/writes.hpp"
#include "sql/tuples.hpp"

#include "write/write_order.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

using Writes = std::vector<const RowWrite*>;

Columns returned_columns(const RowWrite& write) {
    const Table& table = *write.table;
    Columns returned;
    for (std::size_t index = 0; write.after != nullptr && index < table.columns.size(); ++index) {
        const auto assigned = std::find_if(write.assignments.begin(), write.assignments.end(),
                                           [&](const Assignment& assignment) { return assignment.column == index; });
        if (assigned != write.assignments.end() ? assigned->read_back
                                                : table.columns[index].computed || write.verb == Verb::insert) {
            returned.push_back(index);
        }
    }
    return returned;
}

/// `sent` are the columns of `tuples`; the identity comes first.
std::string write_sql(const RowWrite& shape, const Columns& sent, const std::string& tuples) {
    const Table& table = *shape.table;
    if (shape.verb == Verb::remove) {
        return fmt::format("DELETE FROM {} t USING {} WHERE {}", table.quoted, tuples,
                           matches_tuple(table, table.identity));
    }
    Columns columns;
    std::string values;
    for (const Assignment& assignment : shape.assignments) {
        values.append(columns.empty() ? "" : ", ").append(assignment.sql);
        if (assignment.takes_value) {
            values += tuple_list(
                static_cast<std::size_t>(std::find(sent.begin(), sent.end(), assignment.column) - sent.begin()), 1);
        }
        columns.push_back(assignment.column);
    }
    return shape.verb == Verb::insert
               ? fmt::format("INSERT INTO {} AS t ({}) OVERRIDING SYSTEM VALUE SELECT {} FROM {}", table.quoted,
                             column_list(table, columns, ""), values, tuples)
               : fmt::format("UPDATE {} t SET ({}) = ROW({}) FROM {} WHERE {}", table.quoted,
                             column_list(table, columns, ""), values, tuples, matches_tuple(table, table.identity));
}

/// A trigger, a policy or another program can make a write pass a row by, and that must abort the batch.
std::string counted(const Table& table, const std::string& write, const Columns& returned, std::size_t rows) {
    if (returned.empty()) {
        return fmt::format("WITH w AS ({} RETURNING 1) {}", write, refuse_unless_counted("w", rows));
    }
    const Columns columns = table.identity + returned;
    return fmt::format(
        "WITH w AS ({} RETURNING {}) SELECT * FROM w UNION ALL SELECT {} FROM w HAVING CASE WHEN count(*) <> {} THEN "
        "holdfast.refuse() END",
        write, column_list(table, columns, "t"), fmt::join(std::vector<std::string_view>(columns.size(), "NULL"), ", "),
        rows);
}

bool sets_off(const Cascade& cascade, const RowWrite& write) {
    return write.verb == Verb::remove
               ? cascade.on_delete
               : write.verb == Verb::update &&
                     std::any_of(write.assignments.begin(), write.assignments.end(), [&](const Assignment& assignment) {
                         return contains(cascade.on_update, assignment.column);
                     });
}

void add_cascade_checks(std::vector<WriteStep>& steps, const Writes& rows, const Tuples& tuples, Tuples::Slice slice) {
    const Table& table = *rows.front()->table;
    for (const Cascade& cascade : table.cascades) {
        if (!sets_off(cascade, *rows.front())) {
            continue;
        }
        std::string joins;
        const auto rows_so_far = [&](Statement& statement) {
            return fmt::format("FROM {}, {} t{} WHERE {}", tuples.relation(statement, slice), table.quoted, joins,
                               matches_tuple(table, table.identity));
        };
        // Every row on the way is locked first, so that no new reference can come between the check and the write.
        for (std::size_t hop = 0; hop < cascade.joins.size(); joins += cascade.joins[hop++]) {
            Statement& hold = steps.emplace_back(WriteStep{.rows = rows}).statement;
            hold.sql = fmt::format("SELECT count(*) FROM (SELECT {} FOR UPDATE OF {}) held", rows_so_far(hold),
                                   hop == 0 ? "t" : fmt::format("x{}", hop));
        }
        Statement& check = steps.emplace_back(WriteStep{.rows = rows, .cascade = &cascade}).statement;
        check.sql = "SELECT holdfast.refuse() " + rows_so_far(check);
    }
}

void add_steps(std::vector<WriteStep>& steps, const Writes& alike) {
    const RowWrite& shape = *alike.front();
    const Table& table = *shape.table;
    Columns sent = table.identity;
    for (const Assignment& assignment : shape.assignments) {
        if (assignment.takes_value && !contains(sent, assignment.column)) {
            sent.push_back(assignment.column);
        }
    }
    Tuples tuples{table, sent};
    for (const RowWrite* write : alike) {
        tuples.add(write->row().values, sent);
    }
    const Columns returned = returned_columns(shape);
    for (const Tuples::Slice slice : tuples.slices()) {
        const auto first = alike.begin() + static_cast<std::ptrdiff_t>(slice.first);
        WriteStep step{.rows = {first, first + static_cast<std::ptrdiff_t>(slice.count)}, .returned = returned};
        add_cascade_checks(steps, step.rows, tuples, slice);
        step.statement.sql =
            counted(table, write_sql(shape, sent, tuples.relation(step.statement, slice)), returned, slice.count);
        steps.push_back(std::move(step));
    }
}

bool same_shape(const RowWrite& left, const RowWrite& right) {
    return (left.after == nullptr) == (right.after == nullptr) &&
           std::equal(left.assignments.begin(), left.assignments.end(), right.assignments.begin(),
                      right.assignments.end());
}

void add_constraint_modes(std::vector<WriteStep>& steps, const WriteOrder& order, std::string_view mode) {
    for (const Constraint* constraint : order.deferred) {
        steps.push_back({{fmt::format("SET CONSTRAINTS {} {}", constraint->quoted, mode)}});
    }
}

}  // namespace

std::vector<Writes> group_alike(const Writes& writes) {
    std::vector<Writes> groups;
    std::unordered_multimap<std::size_t, std::size_t> by_columns;
    for (const RowWrite* write : writes) {
        std::size_t hash = 0;
        for (const Assignment& assignment : write->assignments) {
            hash = hash * 131 + assignment.column;
        }
        auto [candidate, end] = by_columns.equal_range(hash);
        while (candidate != end && !same_shape(*groups[candidate->second].front(), *write)) {
            ++candidate;
        }
        if (candidate == end) {
            candidate = by_columns.emplace(hash, groups.size());
            groups.emplace_back();
        }
        groups[candidate->second].push_back(write);
    }
    return groups;
}

std::vector<WriteStep> plan_writes(std::deque<RowWrite>& writes) {
    const WriteOrder order = order_writes(writes);
    std::vector<WriteStep> steps;
    add_constraint_modes(steps, order, "DEFERRED");
    for (const Writes& round : order.rounds) {
        for (const Writes& alike : group_alike(round)) {
            add_steps(steps, alike);
        }
    }
    add_constraint_modes(steps, order, "IMMEDIATE");
    return steps;
}

void read_back(const WriteStep& step, const Result& result) {
    if (step.returned.empty()) {
        return;
    }
    const Table& table = *step.rows.front()->table;
    const std::size_t width = table.identity.size();
    const Columns in_order = first_columns(width);
    std::unordered_map<Value, Record*> by_key;
    std::vector<Value> key(width);
    for (std::size_t row = 0; row < result.size(); ++row) {
        // Rows mostly come back in the order sent, though nothing promises it.
        Record* record = step.rows[row]->after;
        bool in_place = true;
        for (std::size_t part = 0; part < width; ++part) {
            key[part] = result.cell(row, part);
            in_place = in_place && key[part] == record->values[table.identity[part]];
        }
        if (!in_place && result.size() > 1) {
            for (const RowWrite* write : by_key.empty() ? step.rows : Writes{}) {
                by_key.emplace(key_of(table, *write->after), write->after);
            }
            record = by_key[key_in(key, in_order, table, table.identity)];
        }
        for (std::size_t index = 0; record != nullptr && index < step.returned.size(); ++index) {
            record->values[step.returned[index]] = result.cell(row, width + index);
        }
    }
}

}  // namespace holdfast::detail
