#pragma once

// The catalog's columns, with their types and defaults followed through domains and views.

#include <holdfast/mappers/names.hpp>
#include <holdfast/orm/batch.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace holdfast::detail {

struct Catalog;

/// Marks, and the SQL of defaults, need Holdfast's own schema.
enum class Marks { without, with };

/// A type with its domains resolved.
struct CatalogType {
    std::string sql;      ///< Qualified and quoted, with no length or scale, so that a cast to it never cuts a value.
    std::string name;     ///< Such as `int4`; for an array, the name of its element's type.
    char category = 'U';  ///< `pg_type.typcategory`, likewise of the element.
    bool array = false;
    bool nameable = true;              ///< The role may use its schema.
    std::string operators{};           ///< The quoted schema of its comparisons, unless they are built in.
    bool has_like = false;             ///< That schema also has a LIKE for it.
    std::vector<std::string> parts{};  ///< What a range or a composite is made of: built-in types, and `record`.
};

struct CatalogColumn {
    std::string name;
    std::string declared_type;  ///< As in CREATE TABLE.
    CatalogType type;
    bool nullable = true;
    bool has_default = false;  ///< Its own, its domain's, or that of the column which a view shows.
    bool generated = false;    ///< Computed from other columns.
    bool always_identity = false;
    bool deterministic = true;  ///< Of its collation.
    std::string sequence;       ///< For a cast to `regclass`; empty unless the default is just its next value.
    std::optional<std::size_t> max_length;
    std::string default_sql{};      ///< It means the same under any search path. Empty for an identity.
    bool volatile_default = false;  ///< It can give another value each time.
    bool writable = true;           ///< For a view that the server writes by itself.
};

Statement column_query(const std::vector<TableName>& names, Marks marks);

/// Adds what `column_query` found to a catalog that has its tables.
void read_columns(const Result& result, Catalog& catalog);

}  // namespace holdfast::detail
