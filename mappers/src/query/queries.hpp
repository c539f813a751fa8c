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

/// Whether a bound query has no more than tests and orders by its tables' own columns, and a limit.
bool is_simple(const QueryDescription& query);

// These take a bound query, add its values to the statement, and throw UsageError for a name that the table lacks.

/// `SELECT <columns> FROM <table> t WHERE ... ORDER BY ... LIMIT ...`.
std::string select_sql(Statement& statement, const Table& table, const QueryDescription& query,
                       const std::string& columns);

/// A SELECT of a list's fields.
Statement select_list(const Table& table, const QueryDescription& list);

/// The same with one more column, which in the first row has the value that the list yields.
Statement select_list_and_digest(const Table& table, const QueryDescription& list);

struct JoinedRoot {
    const Table* table;
    Predicate known;  ///< True of all its rows that can bear on the answer.
};

/// The roots that the query reads by a path or as referrers, once for each. Its own may be among them.
std::vector<JoinedRoot> joined_roots(const Table& table, const QueryDescription& query);

/// A SELECT of the one value that the query yields. For a list that is a digest of its rows, or NULL if it has none.
std::string yield_sql(Statement& statement, const Table& table, const QueryDescription& query);

/// The column that a sum, a minimum or a maximum is taken of; null for anything else.
const Column* yield_column(const Table& table, const QueryDescription& query);

}  // namespace holdfast::detail
