#pragma once

// The catalog's indexes and foreign keys.

#include <holdfast/mappers/names.hpp>
#include <holdfast/orm/batch.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::detail {

struct Catalog;

/// A table's OID, and then those of the tables that it is a partition of, from the nearest to the topmost.
using Lineage = std::vector<std::uint32_t>;

/// A unique index on plain columns, for all rows.
struct CatalogUnique {
    std::string name;
    std::vector<std::string> columns;
    bool primary = false;
    bool deferrable = false;
    bool deferred = false;
    std::string settable{};  ///< What SET CONSTRAINTS calls it.
};

/// One that is not enforced counts as deferred, and as having no action.
struct CatalogForeignKey {
    std::string name;
    std::string settable;  ///< What SET CONSTRAINTS calls it.
    TableName table;
    Lineage lineage;
    std::vector<std::string> columns;
    TableName target;
    Lineage target_lineage;
    std::vector<std::string> target_columns;
    char on_delete;  ///< `pg_constraint.confdeltype`.
    char on_update;
    bool deferrable;
    bool deferred;
    bool plain_equality;  ///< A bare `=` matches its rows, whatever the search path.
    bool generated_target;
};

std::vector<Statement> key_queries(const std::vector<TableName>& names);

/// Adds what `key_queries` found to a catalog that has its tables.
void read_keys(std::span<const Result> results, Catalog& catalog);

/// SQL for what SET CONSTRAINTS calls the constraint `k`. A name means all in the schema that have it, so it is `ALL`
/// if one of those cannot be deferred.
inline constexpr std::string_view settable_name_sql = R"(
CASE WHEN NOT k.condeferrable THEN '' WHEN EXISTS (
    SELECT FROM pg_constraint WHERE conname = k.conname AND connamespace = k.connamespace AND NOT condeferrable)
THEN 'ALL' ELSE coalesce(k.connamespace::regnamespace || '.' || quote_ident(k.conname), '') END)";

}  // namespace holdfast::detail
