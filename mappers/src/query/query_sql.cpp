#include "query/expression_sql.hpp"
#include "query/grouping.hpp"
#include "query/queries.hpp"
#include "sql/terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace holdfast::detail {
namespace {

const Table& table_called(const Table& root, const std::string& qualified) {
    const std::vector<const Table*> family = root.family();
    const auto found = std::ranges::find(family, qualified, &Table::qualified);
    if (found == family.end()) {
        refuse_query(root, fmt::format("{} is not mapped as its children.", qualified));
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

/// A Timestamp may be kept with a time zone or, as UTC, without.
std::string fields_compared_sql(const TypedTerm& left, Test test, const TypedTerm& right) {
    const auto side = [](const TypedTerm& term, const TypedTerm& other) {
        const bool mixed = term.column->kind == Kind::local_timestamp && other.column->kind == Kind::timestamp;
        return mixed ? fmt::format("({} AT TIME ZONE 'UTC')", term.sql) : term.sql;
    };
    return compare_terms(*left.column, side(left, right), operator_of(test), side(right, left));
}

std::string term_test_sql(TermWriter& writer, const Predicate& predicate) {
    Statement& statement = *writer.joins().build().statement;
    TypedTerm term{};
    if (predicate.terms.empty()) {
        const Joins::Row& row = writer.joins().first();
        term.column = &column_called(*row.table, predicate.name);
        term.sql = column_term(*term.column, row.alias);
    } else {
        term = writer.write(predicate.terms.front());
    }
    if (predicate.terms.size() > 1) {
        return fields_compared_sql(term, predicate.test, writer.write(predicate.terms.back()));
    }
    const Column& column = *term.column;
    const std::string& name = term.sql;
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

std::string own_condition_sql(TermWriter& writer, const Predicate& own) {
    std::string text = '(' + own.values.at(0);
    for (std::size_t place = 0; place < own.terms.size(); ++place) {
        text += fmt::format("({}){}", writer.write(own.terms[place]).sql, own.values.at(place + 1));
    }
    return text + "\n)";  // it may end in a comment
}

std::string predicate_sql(TermWriter& writer, const Predicate& predicate) {
    switch (predicate.test) {
        case Test::all_of:
        case Test::any_of: {
            const bool all = predicate.test == Test::all_of;
            std::vector<std::string> operands;
            for (const Predicate& operand : predicate.operands) {
                operands.push_back(predicate_sql(writer, operand));
            }
            return operands.empty() ? fmt::format("{}", all)
                                    : fmt::format("({})", fmt::join(operands, all ? " AND " : " OR "));
        }
        case Test::negation: {
            const Predicate& operand = predicate.operands.at(0);
            const std::string inner = predicate_sql(writer, operand);
            // Plain NOT where the operand is never NULL, which leaves the planner its anti-joins and indexes.
            return operand.test == Test::some_child || operand.test == Test::referenced || operand.test == Test::is_null
                       ? fmt::format("NOT ({})", inner)
                       : fmt::format("({}) IS NOT TRUE", inner);
        }
        case Test::some_child:
        case Test::referenced: {
            const Joins::Row& row = writer.joins().first();
            const Hop hop =
                predicate.test == Test::referenced ? predicate.route.at(0) : Hop{Hop::Kind::children, predicate.name};
            Joins joins{writer.joins().build(), row, hop, row.alias + 'c', predicate.operands.at(0)};
            TermWriter inner{joins};
            return fmt::format("EXISTS (SELECT {})", joins.from_where(predicate_sql(inner, predicate.operands.at(0))));
        }
        case Test::sql:
            return own_condition_sql(writer, predicate);
        default:
            return term_test_sql(writer, predicate);
    }
}

std::string order_sql(TermWriter& writer, const QueryDescription& query) {
    const Table& table = *writer.joins().first().table;
    Terms criteria;
    for (const Ordering& by : query.order) {
        criteria.push_back((by.term ? writer.write(*by.term).sql : "t." + column_called(table, by.name).quoted) +
                           (by.descending ? " DESC" : ""));
    }
    if (table.description->keyless && !query.groups) {
        // A list must come out the same when it is checked. Not every type can be sorted, but its text can.
        for (const Expression& field : query.fields) {
            const TypedTerm term = writer.write(field);
            criteria.push_back(term.sql + (term.column->kind == Kind::other ? "::text" : ""));
        }
    }
    return criteria.empty() ? "" : " ORDER BY " + listed(criteria);
}

std::string window_sql(Statement& statement, const QueryDescription& query) {
    constexpr std::size_t longest_page = 100;
    const auto parameter = [&](std::size_t count) {
        const std::size_t most = std::numeric_limits<std::int64_t>::max();
        return add_parameter(statement, std::to_string(std::min(count, most)), "int8");
    };
    std::string text;
    if (query.limit) {
        // The server keeps a plan only if it knows that the page is short. Else it plans the joins each time.
        const bool known = !query.fields.empty() && *query.limit <= longest_page;
        text += " LIMIT " + (known ? std::to_string(*query.limit) : parameter(*query.limit));
    }
    return query.offset == 0 ? text : text + " OFFSET " + parameter(query.offset);
}

struct Select {
    std::string sql;
    std::vector<const Column*> types;  ///< Of a list's fields.
};

/// Of a list's fields, or else of `columns`.
Select select_of(QueryBuild& build, const Table& table, const QueryDescription& query, std::string columns = {}) {
    build.sight = query.sight;
    Joins joins{build, table, query.where};
    joins.require(query.grain);
    TermWriter writer{joins};
    std::string rest = predicate_sql(writer, query.where);
    if (query.groups) {
        rest += writer.group(*query.groups, aggregates_of(query), query.grain);
        rest += is_always_true(query.having) ? "" : " HAVING " + predicate_sql(writer, query.having);
    }
    Select select;
    for (const Expression& field : query.fields) {
        const TypedTerm term = writer.write(field);
        columns.append(select.types.empty() ? "" : ", ").append(term.sql);
        select.types.push_back(term.column);
    }
    const Function function = query.yield.function;
    if (function == Function::rows || function == Function::list || query.limit || query.offset > 0) {
        rest += order_sql(writer, query);
    }
    rest += window_sql(*build.statement, query);
    select.sql = fmt::format("SELECT {} {}", columns, joins.from_where(rest));
    return select;
}

/// The rows of `table` in the aggregates that the query finds.
std::string rows_under_sql(QueryBuild& build, const Table& table, const QueryDescription& query,
                           const std::string& columns) {
    if (table.parent == nullptr) {
        return select_of(build, table, query, columns).sql;
    }
    const std::string rows = query_rows(build, table, "t", Reading::child);
    return fmt::format(
        "SELECT {} FROM {} WHERE EXISTS (SELECT FROM ({}) p WHERE {})", columns, rows,
        rows_under_sql(build, *table.parent, query, column_list(*table.parent, table.parent_columns, "t")),
        is_child_of(table, "t", "p"));
}

/// A form of the value whose text is the same in every session, and after its column has been widened.
std::string lasting_form(const Column& column, const std::string& value) {
    const CatalogType& type = column.catalog.type;
    const auto follows_session = [](const std::string& name) { return name == "timestamptz" || name == "money"; };
    if (column.kind == Kind::timestamp) {
        return value + " AT TIME ZONE 'UTC'";
    }
    if (follows_session(type.name) || std::ranges::any_of(type.parts, follows_session)) {
        return fmt::format("record_send(ROW({}))", value);
    }
    if (type.name == "numeric") {
        return fmt::format(
            fmt::runtime(type.array ? "{0} IS NULL, ARRAY(SELECT trim_scale(n) FROM unnest({0}) n)" : "trim_scale({})"),
            value);
    }
    return column.kind == Kind::padded_text ? value + "::text" : value;
}

/// `WITH l AS (<the list>)`, and a SELECT of the digest of `l`.
std::pair<std::string, std::string> list_and_digest(Statement& statement, const Table& table,
                                                    const QueryDescription& list) {
    QueryBuild build{&statement};
    const Select select = select_of(build, table, list);
    const Columns places = first_columns(select.types.size());
    Terms forms = numbered_terms(places, "l");
    for (const std::size_t place : places) {
        forms[place] = lasting_form(*select.types[place], forms[place]);
    }
    return {fmt::format("WITH l({}) AS MATERIALIZED ({})", listed(numbered_terms(places, "")), select.sql),
            fmt::format("SELECT encode(sha256(string_agg(sha256(convert_to(ROW({})::text, getdatabaseencoding())), "
                        "''::bytea)), 'hex') FROM l",
                        listed(forms))};
}

}  // namespace

std::string select_sql(Statement& statement, const Table& table, const QueryDescription& query,
                       const std::string& columns) {
    QueryBuild build{&statement};
    return select_of(build, table, query, columns).sql;
}

Statement select_list(const Table& table, const QueryDescription& list) {
    Statement statement;
    statement.sql = select_sql(statement, table, list, "");
    return statement;
}

Statement select_list_and_digest(const Table& table, const QueryDescription& list) {
    Statement statement;
    const auto [with, digest] = list_and_digest(statement, table, list);
    statement.sql = fmt::format("{} SELECT *, CASE WHEN row_number() OVER () = 1 THEN ({}) END FROM l", with, digest);
    return statement;
}

std::vector<JoinedRoot> joined_roots(const Table& table, const QueryDescription& query) {
    if (is_simple(query)) {
        return {};
    }
    // By writing its SQL, so that no table can be read and yet be missed here.
    Statement unused;
    std::vector<JoinedRoot> joined;
    QueryBuild build{&unused, &joined};
    select_of(build, table, query);
    return joined;
}

const Column* yield_column(const Table& table, const QueryDescription& query) {
    const Yield& yield = query.yield;
    return yield.function == Function::rows || yield.function == Function::count || yield.function == Function::list
               ? nullptr
               : &column_called(table_called(table, yield.table), yield.name);
}

std::string yield_sql(Statement& statement, const Table& table, const QueryDescription& query) {
    if (query.yield.function == Function::list) {
        const auto [with, digest] = list_and_digest(statement, table, query);
        return with + ' ' + digest;
    }
    const Column* column = yield_column(table, query);
    if (column == nullptr) {
        return fmt::format("SELECT count(*) FROM ({}) r",
                           select_sql(statement, table, query, query.fields.empty() ? "1" : ""));
    }
    QueryBuild build{&statement};
    const std::string values =
        rows_under_sql(build, table_called(table, query.yield.table), query, column_term(*column, "t"));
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
