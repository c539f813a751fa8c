#include "json/permissions.hpp"

#include "json/fields.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::detail {

Permissions::Permissions(const Table& root, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        if (!allow(root, name)) {
            throw UsageError{
                fmt::format("Cannot allow the field {}: {} has none of that name. Use the names of columns "
                            "and of children's tables, joined by dots.",
                            name, root.name),
                {.table = root.name}};
        }
    }
}

bool Permissions::allow(const Table& table, std::string_view name) {
    if (name == "*") {
        for (const Table* below : table.family()) {
            collections_.insert(below);
            for (const Column& column : below->columns) {
                columns_.insert(&column);
            }
        }
        return true;
    }
    if (const std::optional<std::size_t> column = column_for_field(table, name)) {
        columns_.insert(&table.columns[*column]);
        return true;
    }
    if (const Table* child = children_for_field(table, name)) {
        allow_children(*child);
        return true;
    }
    return std::ranges::any_of(table.children, [&](const Table* child) {
        const std::string prefix = field_name(*child) + '.';
        return name.starts_with(prefix) && allow(*child, name.substr(prefix.size()));
    });
}

void Permissions::allow_children(const Table& child) {
    collections_.insert(&child);
    if (const std::optional<std::size_t> linked = linked_column(child)) {
        columns_.insert(&child.columns[*linked]);
    }
}

}  // namespace holdfast::detail
