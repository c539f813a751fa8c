#pragma once

#include <holdfast/mappers/names.hpp>
#include <holdfast/orm/batch.hpp>
#include "model/catalog_keys.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace holdfast::detail {

/// A type with its domains resolved.
struct CatalogType {
    std::string sql;      ///< Qualified and quoted, with no length or scale, so that a cast to it never cuts a value.
    std::string name;     ///< Such as `int4`; for an array, the name of its element's type.
    char category = 'U';  ///< `pg_type.typcategory`, likewise of the element.
    bool array = false;
};

struct CatalogColumn {
    std::string name;
    std::string declared_type;  ///< As in CREATE TABLE.
    CatalogType type;
    bool nullable = true;
    bool has_default = false;
    bool generated = false;  ///< Computed from other columns.
    bool always_identity = false;
    bool deterministic = true;  ///< Of its collation.
    std::string sequence;       ///< Quoted; empty if there is none.
    std::optional<std::size_t> max_length;
};

struct CatalogSource {
    TableName name;
    std::uint32_t oid = 0;
};

struct CatalogTable {
    TableName name{"", ""};
    char kind = 'r';            ///< `pg_class.relkind`.
    bool has_triggers = false;  ///< Other than Holdfast's guard.
    std::uint32_t oid = 0;
    std::string mark;
    bool has_rules = false;
    bool row_security = false;
    bool has_other_exclusions = false;  ///< Something not in `uniques` keeps rows apart, such as a partial index.
    bool has_inheritors = false;
    std::vector<CatalogColumn> columns;
    std::vector<CatalogUnique> uniques;
    std::vector<CatalogSource> sources;  ///< The table itself, or those under a view.
};

struct Catalog {
    std::vector<std::optional<CatalogTable>> tables;  ///< One for each name asked for.
    std::vector<CatalogForeignKey> foreign_keys;      ///< All in the database: a cascade can pass through any table.
};

/// Marks need Holdfast's own schema.
enum class Marks { without, with };

/// Reads from one snapshot, in one round trip.
Catalog read_catalog(Executor& executor, const std::vector<TableName>& names, Marks marks = Marks::without);

/// Only the marks, which costs far less. That of a table which does not exist is empty.
std::vector<std::string> read_marks(Executor& executor, const std::vector<TableName>& names);

std::string quote_table(const TableName& name);

/// For names and other fixed text in SQL. It reads the same whatever `standard_conforming_strings` is.
std::string sql_literal(std::string_view text);

}  // namespace holdfast::detail
