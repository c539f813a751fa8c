#pragma once

// The catalog's indexes and foreign keys.

#include <holdfast/mappers/names.hpp>
#include <holdfast/orm/batch.hpp>

#include <span>
#include <string>
#include <vector>

namespace holdfast::detail {

struct Catalog;

/// A unique index on plain columns, for all rows.
struct CatalogUnique {
    std::string name;
    std::vector<std::string> columns;
    bool primary = false;
    bool deferrable = false;
    bool deferred = false;
};

struct CatalogForeignKey {
    std::string name;
    TableName table;
    std::vector<std::string> columns;
    TableName target;
    std::vector<std::string> target_columns;
    char on_delete;  ///< `pg_constraint.confdeltype`.
    char on_update;
    bool deferrable;
    bool deferred;
};

std::vector<Statement> key_queries(const std::vector<TableName>& names);

/// Adds what `key_queries` found to a catalog that has its tables.
void read_keys(std::span<const Result> results, Catalog& catalog);

}  // namespace holdfast::detail
