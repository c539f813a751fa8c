#include "query/queries.hpp"
#include "sql/terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace holdfast::detail {
namespace {

[[noreturn]] void throw_unmapped(const Table& table, const std::string& name) {
    throw UsageError{fmt::format("Cannot run a query on {} that uses {}, which is not mapped.", table.name, name),
                     {.table = table.name}};
}

const Column& column_called(const Table& table, const std::string& name) {
    const std::optional<std::size_t> column = table.named(name);
    if (!column) {
        throw_unmapped(table, name);
    }
    return table.columns[*column];
}

const Table& table_called(const Table& table, const std::vector<const Table*>& candidates,
                          const std::string& qualified) {
    const auto found = std::find_if(candidates.begin(), candidates.end(),
                                    [&](const Table* candidate) { return candidate->qualified == qualified; });
    if (found == candidates.end()) {
        throw_unmapped(table, qualified);
    }
    return **found;
}

std::string_view operator_of(Test test) {
    switch (test) {
        case Test::less:
            return "<";
        case Test::at_most:
            return "<=";
        case Test::greater:
            return ">";
        case Test::at_least:
            return ">=";
        default:
            return "=";
    }
}

std::string pattern_sql(Statement& statement, const Column& column, const Predicate& predicate,
                        const std::string& name) {
    const CatalogType& type = column.catalog.type;
    const bool like = predicate.test == Test::like;
    const std::string pattern = add_parameter(statement, predicate.values.at(0), "text");
    return type.has_like ? fmt::format("{} {} {}", name, operator_for(column, like ? "~~" : "~~*"), pattern)
                         : fmt::format("{}{} {} {}", name, type.category == 'S' && !type.array ? "" : "::text",
                                       like ? "LIKE" : "ILIKE", pattern);
}

std::string one_of_sql(Statement& statement, const Column& column, const Predicate& predicate,
                       const std::string& name) {
    constexpr std::size_t short_list = 8;
    const Value values = to_value(predicate.values);
    const std::string test = fmt::format("{} {} ANY", comparable(column, name), operator_for(column, "="));
    if (column.catalog.type.array || !column.row_type.empty()) {
        return fmt::format("{}(SELECT {} FROM unnest({}) v)", test, typed_term(column, "v"),
                           add_parameter(statement, values, "text[]"));
    }
    // The server hashes a long list only if it knows it when planning.
    statement.prepare = statement.prepare && predicate.values.size() <= short_list;
    return fmt::format("{}({}[])", test, add_parameter(statement, values, column.cast));
}

std::string column_test_sql(Statement& statement, const Column& column, const Predicate& predicate,
                            const std::string& alias) {
    const std::string name = column_term(column, alias);
    switch (predicate.test) {
        case Test::is_null:
            return name + " IS NULL";
        case Test::one_of:
            return one_of_sql(statement, column, predicate, name);
        case Test::like:
        case Test::ilike:
            return pattern_sql(statement, column, predicate, name);
        default:
            return compare_terms(column, name, operator_of(predicate.test),
                                 add_parameter(statement, predicate.values.at(0), column));
    }
}

std::string predicate_sql(Statement& statement, const Table& table, const Predicate& predicate,
                          const std::string& alias) {
    switch (predicate.test) {
        case Test::all_of:
        case Test::any_of: {
            const bool all = predicate.test == Test::all_of;
            std::vector<std::string> operands;
            for (const Predicate& operand : predicate.operands) {
                operands.push_back(predicate_sql(statement, table, operand, alias));
            }
            return operands.empty() ? fmt::format("{}", all)
                                    : fmt::format("({})", fmt::join(operands, all ? " AND " : " OR "));
        }
        case Test::negation: {
            const Predicate& operand = predicate.operands.at(0);
            const std::string inner = predicate_sql(statement, table, operand, alias);
            // Plain NOT where the operand is never NULL, which leaves the planner its anti-joins and indexes.
            return operand.test == Test::some_child || operand.test == Test::is_null
                       ? fmt::format("NOT ({})", inner)
                       : fmt::format("({}) IS NOT TRUE", inner);
        }
        case Test::some_child: {
            const Table& child = table_called(table, table.children, predicate.name);
            const std::string inner = alias + 'c';
            return fmt::format("EXISTS (SELECT FROM {} WHERE {} AND {})", row_source(child, inner),
                               is_child_of(child, inner, alias),
                               predicate_sql(statement, child, predicate.operands.at(0), inner));
        }
        default:
            return column_test_sql(statement, column_called(table, predicate.name), predicate, alias);
    }
}

/// The rows of `table` in the aggregates that the query finds.
std::string rows_under_sql(Statement& statement, const Table& table, const QueryDescription& query,
                           const std::string& columns) {
    if (table.parent == nullptr) {
        return select_sql(statement, table, query, columns);
    }
    return fmt::format(
        "SELECT {} FROM {} WHERE EXISTS (SELECT FROM ({}) p WHERE {})", columns, row_source(table, "t"),
        rows_under_sql(statement, *table.parent, query, column_list(*table.parent, table.parent_columns, "t")),
        is_child_of(table, "t", "p"));
}

}  // namespace

std::string select_sql(Statement& statement, const Table& table, const QueryDescription& query,
                       const std::string& columns) {
    std::string text = fmt::format("SELECT {} FROM {} WHERE {}", columns, row_source(table, "t"),
                                   predicate_sql(statement, table, query.where, "t"));
    if (query.yield.function == Function::rows || query.limit) {
        for (const Ordering& ordering : query.order) {
            text += fmt::format("{} t.{}{}", &ordering == &query.order.front() ? " ORDER BY" : ",",
                                column_called(table, ordering.name).quoted, ordering.descending ? " DESC" : "");
        }
    }
    if (query.limit) {
        const std::size_t limit = std::min<std::size_t>(*query.limit, std::numeric_limits<std::int64_t>::max());
        text += " LIMIT " + add_parameter(statement, std::to_string(limit), "int8");
    }
    return text;
}

const Column* yield_column(const Table& table, const QueryDescription& query) {
    const Yield& yield = query.yield;
    return yield.function == Function::rows || yield.function == Function::count
               ? nullptr
               : &column_called(table_called(table, table.family(), yield.table), yield.name);
}

std::string yield_sql(Statement& statement, const Table& table, const QueryDescription& query) {
    const Column* column = yield_column(table, query);
    if (column == nullptr) {
        return fmt::format("SELECT count(*) FROM ({}) r", select_sql(statement, table, query, "1"));
    }
    const std::vector<const Table*> family = table.family();
    const Table& holder = table_called(table, family, query.yield.table);
    const std::string values = rows_under_sql(statement, holder, query, column_term(*column, "t"));
    if (query.yield.function == Function::sum) {
        // A sum of floats depends on its order, and must come out the same when it is checked.
        return fmt::format("SELECT coalesce(sum(v{}), '0') FROM ({}) r(v)",
                           column->kind == Kind::floating ? " ORDER BY v" : "", values);
    }
    // By sorting, since the server has no min or max for some types that it can sort, such as uuid and boolean.
    return fmt::format("SELECT (SELECT v FROM ({}) r(v) WHERE v IS NOT NULL ORDER BY v{} LIMIT 1)", values,
                       query.yield.function == Function::max ? " DESC" : "");
}

}  // namespace holdfast::detail
