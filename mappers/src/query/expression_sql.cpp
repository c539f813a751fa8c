#include "query/expression_sql.hpp"

#include "sql/terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace holdfast::detail {
namespace {

/// Stands for the type of what is worked out. `Kind::other` is an interval.
const Column* computed_column(Kind kind) {
    static const std::map<Kind, Column> columns = [] {
        std::map<Kind, Column> all;
        for (const auto& [of, name] : {std::pair{Kind::integer, "int8"},
                                       {Kind::decimal, "numeric"},
                                       {Kind::floating, "float8"},
                                       {Kind::date, "date"},
                                       {Kind::other, "interval"}}) {
            Column& column = all[of];
            column.kind = of;
            column.cast = column.catalog.type.sql = column.catalog.type.name = name;
        }
        return all;
    }();
    return &columns.at(kind);
}

TypedTerm constant_sql(Statement& statement, const Value& value, Kind kind) {
    const Column* column = computed_column(kind);
    return {add_parameter(statement, value, column->cast), column};
}

/// In the widest type of its kind, so that a product of two small integers does not overflow.
TypedTerm calculation_sql(const TypedTerm& left, char sign, const TypedTerm& right) {
    const auto either = [&](Kind kind) { return left.column->kind == kind || right.column->kind == kind; };
    if (either(Kind::date)) {
        return {fmt::format("({} - {})::int8", left.sql, right.sql), computed_column(Kind::integer)};
    }
    if (either(Kind::timestamp) || either(Kind::local_timestamp)) {
        const auto in_utc = [](const TypedTerm& term) {
            return term.column->kind == Kind::timestamp ? fmt::format("({} AT TIME ZONE 'UTC')", term.sql) : term.sql;
        };
        return {fmt::format("({} - {})", in_utc(left), in_utc(right)), computed_column(Kind::other)};
    }
    const Column* type = computed_column(either(Kind::floating)  ? Kind::floating
                                         : either(Kind::decimal) ? Kind::decimal
                                                                 : Kind::integer);
    return {fmt::format("({1}::{0} {2} {3}::{0})", type->cast, left.sql, sign, right.sql), type};
}

TypedTerm period_sql(Statement& statement, const Expression& period, const TypedTerm& moment) {
    std::string local = moment.sql + "::timestamp";
    if (period.value) {
        local = fmt::format("{}{} AT TIME ZONE {}", moment.sql,
                            moment.column->kind == Kind::local_timestamp ? " AT TIME ZONE 'UTC'" : "",
                            add_parameter(statement, period.value, "text"));
    }
    const Operation unit = period.operation;
    return {fmt::format("date_trunc('{}', {})::date",
                        unit == Operation::day ? "day" : (unit == Operation::month ? "month" : "year"), local),
            computed_column(Kind::date)};
}

std::string filter_sql(const std::string& condition) {
    return condition.empty() ? "" : fmt::format(" FILTER (WHERE {})", condition);
}

TypedTerm extreme_sql(bool least, const TypedTerm& value, const std::string& filter) {
    const Column& column = *value.column;
    if (column.catalog.type.array ||
        (column.kind != Kind::other && column.kind != Kind::uuid && column.kind != Kind::boolean)) {
        return {fmt::format("{}({}){}", least ? "min" : "max", value.sql, filter_sql(filter)), &column};
    }
    // By sorting, since the server has no min or max for some types that it can sort.
    return {fmt::format("(array_agg({0} ORDER BY {0} {1} NULLS LAST){2})[1]", value.sql, least ? "ASC" : "DESC",
                        filter_sql(filter)),
            &column};
}

TypedTerm aggregate_sql(Operation function, const TypedTerm& value, const std::string& filter) {
    if (function == Operation::count || function == Operation::count_distinct) {
        return {fmt::format("count({}{}){}", function == Operation::count ? "" : "DISTINCT ", value.sql,
                            filter_sql(filter)),
                computed_column(Kind::integer)};
    }
    if (function == Operation::min || function == Operation::max) {
        return extreme_sql(function == Operation::min, value, filter);
    }
    const Kind kind = value.column->kind;
    // A sum of floats depends on its order, and must come out the same when it is checked.
    const std::string call = fmt::format(
        "{}({}){}", function == Operation::sum ? "sum" : "avg",
        kind == Kind::floating ? fmt::format("{0}::float8 ORDER BY {0}", value.sql) : value.sql, filter_sql(filter));
    const Column* type = computed_column(kind == Kind::floating || kind == Kind::other ? kind : Kind::decimal);
    return {function == Operation::sum ? fmt::format("coalesce({}, '0')", call) : call, type};
}

}  // namespace

TypedTerm TermWriter::write(const Expression& expression) {
    for (const auto& [group, term] : groups_) {
        if (*group == expression) {
            return term;
        }
    }
    Statement& statement = *joins_->build().statement;
    const auto operand = [&](std::size_t place) { return write(expression.operands.at(place)); };
    const auto calculation = [&](char sign) {
        const TypedTerm left = operand(0);
        return calculation_sql(left, sign, operand(1));
    };
    switch (expression.operation) {
        case Operation::column: {
            const Joins::Row& row = joins_->reach(expression.route);
            const Column& column = column_called(*row.table, expression.name);
            return {column_term(column, row.alias), &column};
        }
        case Operation::alternative: {
            const TypedTerm value = operand(0);
            const TypedTerm label = operand(1);
            const std::string wanted = add_parameter(statement, expression.value, *label.column);
            return {fmt::format("(CASE WHEN {} THEN {} END)", compare_terms(*label.column, label.sql, "=", wanted),
                                value.sql),
                    value.column};
        }
        case Operation::parameter:
            statement.parameters.push_back(expression.value);
            return {fmt::format("${}", statement.parameters.size()), computed_column(Kind::other)};
        case Operation::integer:
            return constant_sql(statement, expression.value, Kind::integer);
        case Operation::decimal:
            return constant_sql(statement, expression.value, Kind::decimal);
        case Operation::floating:
            return constant_sql(statement, expression.value, Kind::floating);
        case Operation::plus:
            return calculation('+');
        case Operation::minus:
            return calculation('-');
        case Operation::times:
            return calculation('*');
        case Operation::day:
        case Operation::month:
        case Operation::year:
            return period_sql(statement, expression, operand(0));
        default:
            return grouped_ ? over_group(expression) : over_children(expression);
    }
}

std::string TermWriter::group(const std::vector<Expression>& groups, const std::vector<const Expression*>& aggregates,
                              const Route& grain) {
    for (const Expression* aggregate : aggregates) {
        Route level = level_of(*joins_->first().table, *aggregate);
        level = leads_through(grain, level) ? grain : level;
        if (std::find(levels_.begin(), levels_.end(), level) == levels_.end()) {
            levels_.push_back(std::move(level));
        }
    }
    joins_->stack(levels_);
    Terms terms;
    for (const Expression& expression : groups) {
        TypedTerm term = write(expression);
        terms.push_back(term.sql);
        groups_.emplace_back(&expression, std::move(term));
    }
    grouped_ = true;
    grain_ = grain;
    return " GROUP BY " + (terms.empty() ? "()" : listed(terms));
}

TypedTerm TermWriter::over_group(const Expression& aggregate) {
    const Route own = level_of(*joins_->first().table, aggregate);
    const auto level = std::find(levels_.begin(), levels_.end(), leads_through(grain_, own) ? grain_ : own);
    const TypedTerm value =
        aggregate.operands.empty() ? TypedTerm{"*", nullptr} : TermWriter{*joins_}.write(aggregate.operands.front());
    return aggregate_sql(aggregate.operation, value,
                         joins_->level_is(static_cast<std::size_t>(level - levels_.begin())));
}

TypedTerm TermWriter::over_children(const Expression& aggregate) {
    const Table& table = *joins_->first().table;
    const Route level = level_of(table, aggregate);
    const std::size_t single = joins_->single_part(level);
    if (single == level.size()) {
        refuse_query(table,
                     "a count, sum or the like for one row must be of its children. To test that of a group, "
                     "use having() and list().");
    }
    Joins inner{
        joins_->build(), joins_->reach(std::span{level}.first(single)), level[single], joins_->first().alias + 's', {},
        joins_};
    inner.require(level);
    const TypedTerm value = aggregate_sql(aggregate.operation, TermWriter{inner}.write(aggregate.operands.at(0)), "");
    return {fmt::format("(SELECT {} {})", value.sql, inner.from_where("true")), value.column};
}

}  // namespace holdfast::detail
