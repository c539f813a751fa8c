#pragma once

// The pieces that all statements are made of.

#include "model/table.hpp"

#include <holdfast/orm/statement.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace holdfast::detail {

/// SQL expressions.
using Terms = std::vector<std::string>;

/// The FROM item for the rows of the table that a transaction may see. Every statement takes its rows from here.
std::string row_source(const Table& table, std::string_view alias);

/// `t."a"` and `t."b"`; the alias may be empty.
Terms column_terms(const Table& table, const Columns& columns, std::string_view alias);

/// `u.c0` and `u.c1`; the alias may be empty.
Terms numbered_terms(const Columns& numbers, std::string_view alias);

/// With commas between.
std::string listed(const Terms& terms);

/// `t."a", t."b"`.
std::string column_list(const Table& table, const Columns& columns, std::string_view alias);

/// The condition that these columns of the row `alias` equal `others`, as an index on them would judge it.
std::string columns_equal(const Table& table, const Columns& columns, std::string_view alias, const Terms& others);

/// The condition that the row `alias` is a child of the row `parent_alias`.
std::string is_child_of(const Table& child, std::string_view alias, std::string_view parent_alias);

/// Adds a parameter and returns its placeholder, cast to `type`.
std::string add_parameter(Statement& statement, Value value, std::string_view type);

}  // namespace holdfast::detail
