#include "write/write_sql.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

std::string assigned_sql(const Assignment& assignment, Verb verb, const Tuples& tuples) {
    const Table& table = tuples.table;
    const Column& column = table.columns[assignment.column];
    switch (assignment.fill) {
        case Fill::value:
            return tuples.terms({assignment.column}).front();
        case Fill::number:
            return fmt::format("current_setting('{}')::int8 - {}", series_setting(assignment.argument),
                               tuples.terms({assignment.column}).front());
        case Fill::clock:
            return column.role == Role::version && verb == Verb::update
                       ? fmt::format("greatest({}, t.{} + interval '1 microsecond')", clock_sql(table, column),
                                     column.quoted)
                       : clock_sql(table, column);
        case Fill::null:
            break;
    }
    return "NULL";
}

}  // namespace

std::string series_setting(std::int64_t index) {
    return fmt::format("holdfast.series_{}", index);
}

std::string clock_sql(const Table& table, const Column& column) {
    // A rule works the expression out again, and must get the same time.
    const std::string now = table.has_rules ? "statement_timestamp()" : "clock_timestamp()";
    return column.kind == Kind::timestamp ? now : fmt::format("({} AT TIME ZONE 'UTC')", now);
}

Columns sent_columns(const RowWrite& write) {
    Columns sent = write.table->identity;
    for (const Assignment& assignment : *write.assignments) {
        if (assignment.takes_value() && !contains(sent, assignment.column)) {
            sent.push_back(assignment.column);
        }
    }
    return sent;
}

Columns returned_columns(const RowWrite& write) {
    const Table& table = *write.table;
    if (write.verb == Verb::insert && table.decides_inserts) {
        return all_columns(table);
    }
    Columns returned;
    for (std::size_t index = 0; write.after != nullptr && index < table.columns.size(); ++index) {
        const Column& column = table.columns[index];
        const auto assigned = std::ranges::find(*write.assignments, index, &Assignment::column);
        if (assigned == write.assignments->end() ? column.computed || write.verb == Verb::insert
            : assigned->fill == Fill::value      ? !column.stored_as_sent
                                                 : assigned->fill == Fill::clock || assigned->fill == Fill::number) {
            returned.push_back(index);
        }
    }
    return returned;
}

std::string write_sql(const RowWrite& shape, const Tuples& tuples, const std::string& condition,
                      const std::string& more) {
    const Table& table = *shape.table;
    Columns columns;
    Terms values;
    for (const Assignment& assignment : *shape.assignments) {
        columns.push_back(assignment.column);
        values.push_back(assigned_sql(assignment, shape.verb, tuples));
    }
    const std::string from = more.empty() ? tuples.relation() : listed({tuples.relation(), more});
    if (shape.verb == Verb::insert) {
        return fmt::format("INSERT INTO {} AS t ({}) OVERRIDING SYSTEM VALUE SELECT {} FROM {} WHERE {}", table.quoted,
                           column_list(table, columns, ""), listed(values), from, condition);
    }
    const std::string rows = fmt::format("{} WHERE {} AND {}", from, tuples.same_key(), condition);
    return shape.verb == Verb::remove
               ? fmt::format("DELETE FROM {} USING {}", row_source(table, "t", Sight::all), rows)
               : fmt::format("UPDATE {} SET ({}) = ROW({}) FROM {}", row_source(table, "t", Sight::all),
                             column_list(table, columns, ""), listed(values), rows);
}

std::string returning(const std::string& write, const Table& table, const Columns& returned) {
    return returned.empty() ? write
                            : fmt::format("{} RETURNING {}", write, column_list(table, table.identity + returned, "t"));
}

std::string counted(const std::string& write, const Tuples& tuples, const Columns& returned, std::string_view reason,
                    bool same_keys) {
    const Table& table = tuples.table;
    if (returned.empty() && table.may_repeat) {
        return fmt::format("WITH w AS ({} RETURNING {}) {}", write, column_list(table, table.identity, "t"),
                           tuples.refuse_unless_as_many("(SELECT DISTINCT * FROM w) d", reason));
    }
    if (returned.empty()) {
        return fmt::format("WITH w AS ({} RETURNING 1) {}", write, tuples.refuse_unless_as_many("w", reason));
    }
    std::string rows = "w";
    if (same_keys) {
        // The columns after the identity repeat its names, so they are renamed.
        rows = fmt::format("w t({}, {}), {} WHERE {}", column_list(table, table.identity, ""),
                           listed(Terms(returned.size(), "holdfast_other")), tuples.relation(), tuples.same_key());
    }
    return fmt::format(
        "WITH w AS ({}) SELECT * FROM w UNION ALL SELECT {} FROM {} HAVING CASE WHEN count(*) <> {} THEN "
        "holdfast.refuse('{}') END",
        returning(write, table, returned), listed(Terms(table.identity.size() + returned.size(), "NULL")), rows,
        tuples.count(), reason);
}

}  // namespace holdfast::detail
