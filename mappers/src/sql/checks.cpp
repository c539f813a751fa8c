#include "sql/checks.hpp"
#include "query/queries.hpp"
#include "sql/tuples.hpp"

#include <fmt/core.h>

// Values are compared as the text of a ROW, made on both sides by the same session. That works for types with no
// equality, sees through collations, and tells NULL from empty.

namespace holdfast::detail {
namespace {

std::string_view lock_clause(RowLock lock) {
    switch (lock) {
        case RowLock::share:
            return " ORDER BY u.n FOR SHARE OF t";
        case RowLock::write:
            return " ORDER BY u.n FOR NO KEY UPDATE OF t";
        case RowLock::remove:
            return " ORDER BY u.n FOR UPDATE OF t";
        default:
            return "";
    }
}

/// One statement for each slice of the rows. `text` gets the statement, the FROM item `u`, and the slice.
template <class Text>
std::vector<Statement> over_rows(const Table& table, std::span<const Record* const> rows, const Columns& columns,
                                 const Text& text) {
    Tuples tuples{table, columns};
    for (const Record* row : rows) {
        tuples.add(row->values, columns);
    }
    std::vector<Statement> statements;
    for (const Tuples::Slice slice : tuples.slices()) {
        Statement& statement = statements.emplace_back();
        statement.sql = text(statement, tuples.relation(statement, slice), slice);
    }
    return statements;
}

std::string matching_rows(const Table& table, const std::string& tuples) {
    return fmt::format("FROM {} t, {} WHERE {}", table.quoted, tuples, matches_tuple(table, table.identity));
}

}  // namespace

std::vector<Statement> expect_rows(const Table& table, std::span<const Record* const> rows, const Columns& compared,
                                   RowLock lock) {
    const std::string unchanged =
        compared.empty()
            ? ""
            : fmt::format(" AND ROW({})::text IS NOT DISTINCT FROM ROW({})::text", column_list(table, compared, "t"),
                          tuple_list(table.identity.size(), compared.size()));
    return over_rows(
        table, rows, table.identity + compared, [&](Statement&, const std::string& tuples, Tuples::Slice slice) {
            return refuse_unless_counted(
                fmt::format("(SELECT {}{}{}) found", matching_rows(table, tuples), unchanged, lock_clause(lock)),
                slice.count);
        });
}

std::vector<Statement> hold_rows(const Table& table, std::span<const Record* const> rows, RowLock lock) {
    return over_rows(table, rows, table.identity, [&](Statement&, const std::string& tuples, Tuples::Slice) {
        return fmt::format("SELECT {}{}", matching_rows(table, tuples), lock_clause(lock));
    });
}

std::vector<Statement> expect_children(const Table& table, std::span<const Record* const> rows) {
    std::vector<Statement> statements;
    for (std::size_t index = 0; index < table.children.size(); ++index) {
        const Table& child = *table.children[index];
        append(statements, over_rows(table, rows, child.parent_columns,
                                     [&](Statement& statement, const std::string& tuples, Tuples::Slice slice) {
                                         std::size_t expected = 0;
                                         for (const Record* row : rows.subspan(slice.first, slice.count)) {
                                             expected += row->children[index].size();
                                         }
                                         return fmt::format(
                                             "SELECT holdfast.refuse() FROM {} t, {} WHERE {} HAVING count(*) <> {}",
                                             child.quoted, tuples, matches_tuple(child, child.link()),
                                             add_parameter(statement, std::to_string(expected), "int8"));
                                     }));
        std::vector<const Record*> child_rows;
        for (const Record* row : rows) {
            for (const Record& child_row : row->children[index]) {
                child_rows.push_back(&child_row);
            }
        }
        append(statements, expect_rows(child, child_rows, without(all_columns(child), child.identity), RowLock::none));
        append(statements, expect_children(child, child_rows));
    }
    return statements;
}

std::vector<Statement> expect_missing(const Table& table, std::span<const Record* const> rows) {
    return over_rows(table, rows, table.identity, [&](Statement&, const std::string& tuples, Tuples::Slice) {
        return "SELECT holdfast.refuse() " + matching_rows(table, tuples);
    });
}

Statement expect_answer(const Table& table, const QueryDescription& query, const std::vector<Value>& answer) {
    Statement statement;
    if (query.yield.function != Function::rows) {
        const std::string now = yield_sql(statement, table, query);
        statement.parameters.push_back(answer.at(0));
        statement.sql =
            fmt::format("SELECT holdfast.refuse() WHERE ({}) IS DISTINCT FROM ${}", now, statement.parameters.size());
        return statement;
    }
    std::vector<Record> records;
    records.reserve(answer.size());
    Tuples tuples{table, table.identity};
    for (const Value& key : answer) {
        tuples.add(records.emplace_back(key_record(table, key.value())).values, table.identity);
    }
    const std::string now = select_sql(statement, table, query, column_list(table, table.identity, "t"));
    const std::string then = tuples.relation(statement, {0, answer.size()});
    const std::size_t width = table.identity.size();
    // Row by row rather than as text, since a key's spelling here need not be the stored one.
    statement.sql = fmt::format(
        "SELECT holdfast.refuse() FROM (SELECT *, row_number() OVER () AS n FROM ({}) q({})) r FULL JOIN {} ON r.n = "
        "u.n "
        "WHERE ({}) IS DISTINCT FROM ({})",
        now, tuple_list(0, width, ""), then, tuple_list(0, width, "r"), tuple_list(0, width));
    return statement;
}

Record key_record(const Table& table, const std::string& key) {
    Record record{std::vector<Value>(table.columns.size())};
    std::vector<Value> parts = key_parts(table, key);
    for (std::size_t index = 0; index < parts.size(); ++index) {
        record.values[table.identity[index]] = std::move(parts[index]);
    }
    return record;
}

Statement take_gates(const std::map<std::string, Gate>& gates) {
    Statement statement{fmt::format("SELECT set_config('{}', 'on', true)", own_writes_setting)};
    for (const auto& [table, gate] : gates) {
        statement.sql +=
            fmt::format(", pg_advisory_xact_lock{}({}, {}::oid::int4)", gate == Gate::shared ? "_shared" : "",
                        gate_class, add_parameter(statement, table, "regclass"));
    }
    return statement;
}

Statement end_own_writes() {
    return {fmt::format("SELECT set_config('{}', 'off', true)", own_writes_setting)};
}

}  // namespace holdfast::detail
