#include "sql/terms.hpp"

#include <fmt/format.h>

namespace holdfast::detail {
namespace {

std::string qualified_by(std::string_view alias, std::string_view name) {
    return std::string{alias}.append(alias.empty() ? "" : ".").append(name);
}

}  // namespace

std::string row_source(const Table& table, std::string_view alias) {
    return fmt::format("{} {}", table.quoted, alias);
}

Terms column_terms(const Table& table, const Columns& columns, std::string_view alias) {
    Terms terms;
    for (const std::size_t column : columns) {
        terms.push_back(qualified_by(alias, table.columns[column].quoted));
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

std::string columns_equal(const Table& table, const Columns& columns, std::string_view alias, const Terms& others) {
    Terms tests = column_terms(table, columns, alias);
    for (std::size_t index = 0; index < tests.size(); ++index) {
        tests[index].append(" = ").append(others[index]);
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

}  // namespace holdfast::detail
