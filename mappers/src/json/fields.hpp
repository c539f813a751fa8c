#pragma once

// Which fields a table has in JSON.

#include "rows/record.hpp"

#include <string>
#include <vector>

namespace holdfast::detail {

inline bool has_field(const Column& column) {
    return !column.bindings.empty() || column.role == Role::discriminator;
}

/// That of a table of children in its parent.
inline const std::string& field_name(const Table& child) {
    return child.description->name.table;
}

/// Each is empty if the field is not of that kind.
std::optional<std::size_t> column_for_field(const Table& table, std::string_view field);
const Table* children_for_field(const Table& table, std::string_view field);

/// The column of the other side's keys, if the table is mapped with `links`. Its rows are then bare values.
std::optional<std::size_t> linked_column(const Table& table);

/// The member that holds a column in a row with these values; null for a discriminator that has none.
const Binding* binding_in(const Table& table, std::size_t column, const std::vector<Value>& row);
ValueType type_in(const Table& table, std::size_t column, const std::vector<Value>& row);

/// What the object's members hold, whether or not users may set them.
std::vector<Value> member_values(const Table& table, const void* object);

/// Throws `UsageError` if two fields of one object would have the same name.
void require_distinct_fields(const Table& table);

}  // namespace holdfast::detail
