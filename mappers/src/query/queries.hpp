#pragma once

#include <holdfast/mappers/detail/query_description.hpp>
#include <holdfast/mappers/detail/tenancy.hpp>
#include <holdfast/orm/statement.hpp>
#include "model/table.hpp"

#include <string>

namespace holdfast::detail {

/// The query by names alone, with the key completing its order and `after` turned into a condition.
/// It matches only rows that the tenant may see. Throws `UsageError` for a member that is not mapped.
QueryDescription bind_query(const Table& table, QueryDescription query, const Tenancy& tenancy = {});

// These take a bound query, add its values to the statement, and throw UsageError for a name that the table lacks.

/// `SELECT <columns> FROM <table> t WHERE ... ORDER BY ... LIMIT ...`.
std::string select_sql(Statement& statement, const Table& table, const QueryDescription& query,
                       const std::string& columns);

/// A SELECT of the one value that the query yields.
std::string yield_sql(Statement& statement, const Table& table, const QueryDescription& query);

/// The column that a sum, a minimum or a maximum is taken of; null for anything else.
const Column* yield_column(const Table& table, const QueryDescription& query);

}  // namespace holdfast::detail
