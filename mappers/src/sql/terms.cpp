#include "sql/terms.hpp"

#include <fmt/format.h>

namespace holdfast::detail {
namespace {

std::string qualified_by(std::string_view alias, std::string_view name) {
    return std::string{alias}.append(alias.empty() ? "" : ".").append(name);
}

/// As the predicate of a partial index would have it, or that index is not used.
std::string mark_test(const Column& mark, bool deleted) {
    if (mark.kind != Kind::boolean) {
        return mark.quoted + (deleted ? " IS NOT NULL" : " IS NULL");
    }
    return deleted ? mark.quoted : mark.catalog.nullable ? mark.quoted + " IS NOT TRUE" : "NOT " + mark.quoted;
}

}  // namespace

std::string row_source(const Table& table, std::string_view alias, Sight sight) {
    const std::string_view only = table.only ? "ONLY " : "";
    if (!table.deletion || sight == Sight::all) {
        return fmt::format("{}{} {}", only, table.quoted, alias);
    }
    // The planner folds this into the statement. It names its columns, since the role may not read the others.
    return fmt::format("(SELECT {} FROM {}{} WHERE {}) {}", column_list(table, all_columns(table), ""), only,
                       table.quoted, mark_test(table.columns[*table.deletion], sight == Sight::deleted), alias);
}

std::string column_term(const Column& column, std::string_view alias) {
    std::string term = qualified_by(alias, column.quoted);
    return column.money && !alias.empty() ? term.append("::").append(column.cast) : term;
}

Terms column_terms(const Table& table, const Columns& columns, std::string_view alias) {
    Terms terms;
    for (const std::size_t column : columns) {
        terms.push_back(column_term(table.columns[column], alias));
    }
    return terms;
}

Terms numbered_terms(const Columns& numbers, std::string_view alias) {
    Terms terms;
    for (const std::size_t number : numbers) {
        terms.push_back(qualified_by(alias, 'c' + std::to_string(number)));
    }
    return terms;
}

std::string listed(const Terms& terms) {
    return fmt::to_string(fmt::join(terms, ", "));
}

std::string column_list(const Table& table, const Columns& columns, std::string_view alias) {
    return listed(column_terms(table, columns, alias));
}

std::string typed_term(const Column& column, std::string_view text) {
    return column.row_type.empty() ? fmt::format("{}::{}", text, column.cast)
                                   : fmt::format("(json_populate_record(NULL::{}, json_build_object({}, {}::text))).{}",
                                                 column.row_type, sql_literal(column.name), text, column.quoted);
}

std::string null_term(const Column& column) {
    return column.row_type.empty() ? "NULL::" + column.catalog.type.sql
                                   : fmt::format("(NULL::{}).{}", column.row_type, column.quoted);
}

std::string comparable(const Column& column, std::string_view term) {
    return column.catalog.type.category == 'E' && column.row_type.empty() ? typed_term(column, term)
                                                                          : std::string{term};
}

std::string operator_for(const Column& column, std::string_view name) {
    const std::string& schema = column.catalog.type.operators;
    return schema.empty() ? std::string{name} : fmt::format("OPERATOR({}.{})", schema, name);
}

std::string compare_terms(const Column& column, std::string_view left, std::string_view name, std::string_view right) {
    return fmt::format("{} {} {}", comparable(column, left), operator_for(column, name), comparable(column, right));
}

std::string columns_equal(const Table& table, const Columns& columns, std::string_view alias, const Terms& others) {
    Terms tests = column_terms(table, columns, alias);
    for (std::size_t index = 0; index < tests.size(); ++index) {
        tests[index] = compare_terms(table.columns[columns[index]], tests[index], "=", others[index]);
    }
    return fmt::to_string(fmt::join(tests, " AND "));
}

std::string is_child_of(const Table& child, std::string_view alias, std::string_view parent_alias) {
    return columns_equal(child, child.link(), alias, column_terms(*child.parent, child.parent_columns, parent_alias));
}

std::string add_parameter(Statement& statement, Value value, std::string_view type) {
    statement.parameters.push_back(std::move(value));
    return fmt::format("${}::{}", statement.parameters.size(), type);
}

std::string add_parameter(Statement& statement, Value value, const Column& column) {
    statement.parameters.push_back(std::move(value));
    return typed_term(column, fmt::format("${}", statement.parameters.size()));
}

}  // namespace holdfast::detail
