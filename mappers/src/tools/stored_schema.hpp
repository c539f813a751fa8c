#pragma once

// What a database has of a model's tables: its catalog, and what else a migration has to know.

#include "model/catalog.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace holdfast::detail {

using Names = std::vector<std::string>;

struct StoredIndex {
    std::string quoted;
    Names columns;  ///< An expression's is empty.
    bool unique;
    bool valid;
};

struct StoredTable : CatalogTable {
    std::vector<CatalogForeignKey> foreign_keys{};
    std::vector<StoredIndex> indexes{};
    std::set<std::string> unvalidated{};               ///< Its constraints that are NOT VALID.
    std::map<std::string, std::string> null_checks{};  ///< By column, a CHECK that says only that it is not NULL.

    const CatalogColumn* column(const std::string& column_name) const;

    /// Whether a unique index is on some of these columns, and no others.
    bool is_unique(const Names& names) const;

    /// Whether a foreign key can point to just these columns.
    bool can_be_target(const Names& names) const;
};

/// A table that the model does not mention.
struct OtherTable {
    TableName name;
    Names columns;
};

/// By default that of an empty database.
struct StoredSchema {
    std::map<std::string, StoredTable> tables{};  ///< By the quoted name that the model gives.
    std::vector<OtherTable> others{};
    std::set<std::string> schemas{"public"};
    std::set<std::string> names{};  ///< Of all relations and constraints.

    const StoredTable* find(const TableName& name) const;
};

/// `catalog` is that of `names`.
StoredSchema read_stored_schema(Executor& executor, const std::vector<TableName>& names, const Catalog& catalog);

}  // namespace holdfast::detail
