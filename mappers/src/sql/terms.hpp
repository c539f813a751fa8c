#pragma once

// The pieces that all statements are made of.

#include "model/table.hpp"

#include <holdfast/mappers/detail/sight.hpp>
#include <holdfast/orm/statement.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace holdfast::detail {

/// SQL expressions.
using Terms = std::vector<std::string>;

/// The FROM item for the rows of the table that a transaction may see. Every statement takes its rows from here.
/// Only with `Sight::all` is it sure to be the table itself, which can be written and has its unmapped columns.
std::string row_source(const Table& table, std::string_view alias, Sight sight = Sight::live);

/// `t."a"`, as Holdfast reads it. With an empty alias it is the bare name, for the target of a write.
std::string column_term(const Column& column, std::string_view alias);

/// `t."a"` and `t."b"`, likewise.
Terms column_terms(const Table& table, const Columns& columns, std::string_view alias);

/// `u.c0` and `u.c1`; the alias may be empty.
Terms numbered_terms(const Columns& numbers, std::string_view alias);

/// With commas between.
std::string listed(const Terms& terms);

/// `t."a", t."b"`.
std::string column_list(const Table& table, const Columns& columns, std::string_view alias);

/// The term `text`, or a parameter, as a value of the column's type.
std::string typed_term(const Column& column, std::string_view text);

/// A NULL of the column's type.
std::string null_term(const Column& column);

/// A value of the column as an operand: a domain over an enum has no operators until it is cast to that enum.
std::string comparable(const Column& column, std::string_view term);

/// The operator of the column's type, wherever its extension is installed.
std::string operator_for(const Column& column, std::string_view name);

/// `left = right`, or with another operator, for two values of the column's type.
std::string compare_terms(const Column& column, std::string_view left, std::string_view name, std::string_view right);

/// The condition that these columns of the row `alias` equal `others`, as an index on them would judge it.
std::string columns_equal(const Table& table, const Columns& columns, std::string_view alias, const Terms& others);

/// The condition that the row `alias` is a child of the row `parent_alias`.
std::string is_child_of(const Table& child, std::string_view alias, std::string_view parent_alias);

/// Adds a parameter and returns its placeholder, cast to `type`.
std::string add_parameter(Statement& statement, Value value, std::string_view type);
std::string add_parameter(Statement& statement, Value value, const Column& column);

}  // namespace holdfast::detail
