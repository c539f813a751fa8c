#include "query/answers.hpp"

#include "query/loads.hpp"
#include "sql/sameness.hpp"

#include <fmt/core.h>

namespace holdfast::detail {

Statement select_answer(const Table& table, const QueryDescription& query) {
    Statement statement;
    statement.sql = query.yield.function == Function::rows
                        ? select_sql(statement, table, query, column_list(table, table.identity, "t"))
                        : yield_sql(statement, table, query);
    return statement;
}

Answer read_answer(const Table& table, const QueryDescription& query, const Result& result) {
    if (query.yield.function != Function::rows) {
        return {result.get<Value>()};
    }
    const std::vector<std::string> keys = read_keys(table, result);
    return {keys.begin(), keys.end()};
}

Statement expect_answer(const Table& table, const QueryDescription& query, const Answer& answer) {
    constexpr std::string_view refuse = "SELECT holdfast.refuse('a query gives another answer')";
    Statement statement = select_answer(table, query);
    if (const Column* column = yield_column(table, query); column != nullptr && column->kind == Kind::other) {
        // IS DISTINCT FROM would look for its operator on the search path.
        const std::string loaded = add_parameter(statement, answer.at(0), *column);
        statement.sql = fmt::format("{} FROM ({}) a(v) WHERE NOT coalesce({}, num_nulls(a.v, {}) = 2)", refuse,
                                    statement.sql, compare_terms(*column, "a.v", "=", loaded), loaded);
        return statement;
    }
    if (query.yield.function != Function::rows) {
        statement.parameters.push_back(answer.at(0));
        statement.sql =
            fmt::format("{} WHERE ({}) IS DISTINCT FROM ${}", refuse, statement.sql, statement.parameters.size());
        return statement;
    }
    std::vector<std::string> keys;
    keys.reserve(answer.size());
    for (const Value& key : answer) {
        keys.push_back(key.value());
    }
    // Row by row rather than as text, since a key's spelling here need not be the stored one. The row number
    // borrows a system column's name, which no key can have.
    const Tuples loaded{table, table.identity, true, statement.parameters.size() + 1};
    statement.sql = fmt::format(
        "{} FROM (SELECT *, row_number() OVER () AS xmin FROM ({}) q) t FULL JOIN {} ON t.xmin = u.n WHERE ({}) IS NOT "
        "TRUE",
        refuse, statement.sql, loaded.relation(true), loaded.same_key());
    loaded.bind(statement, KeyRecords{table, keys}.rows());
    return statement;
}

bool same_answer(const Table& table, const QueryDescription& query, const Answer& loaded, const Answer& now) {
    const Column* column = yield_column(table, query);
    return column != nullptr ? is_unchanged(*column, loaded.at(0), now.at(0)) : loaded == now;
}

}  // namespace holdfast::detail
