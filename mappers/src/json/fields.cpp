#include "json/fields.hpp"

#include "rows/objects.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

bool is_in_chosen_subtype(const Table& table, const Place& place, const std::vector<Value>& row) {
    if (!place.part) {
        return true;
    }
    const Part& part = table.description->parts[*place.part];
    return (!part.discriminator || row[*part.discriminator] == part.label) &&
           is_in_chosen_subtype(table, part.place, row);
}

}  // namespace

std::optional<std::size_t> column_for_field(const Table& table, std::string_view field) {
    const std::optional<std::size_t> column = table.named(field);
    return column && has_field(table.columns[*column]) ? column : std::nullopt;
}

const Table* children_for_field(const Table& table, std::string_view field) {
    const auto found =
        std::ranges::find_if(table.children, [&](const Table* child) { return field_name(*child) == field; });
    return found != table.children.end() ? *found : nullptr;
}

std::optional<std::size_t> linked_column(const Table& table) {
    for (const std::size_t column : table.description->key) {
        const std::vector<Binding>& bindings = table.columns[column].bindings;
        if (!bindings.empty() && bindings.front().path.back() == table.description->collection->member) {
            return column;
        }
    }
    return std::nullopt;
}

const Binding* binding_in(const Table& table, std::size_t column, const std::vector<Value>& row) {
    const std::vector<Binding>& bindings = table.columns[column].bindings;
    const auto found = std::ranges::find_if(
        bindings, [&](const Binding& binding) { return is_in_chosen_subtype(table, binding.place, row); });
    return found != bindings.end() ? &*found : bindings.empty() ? nullptr : &bindings.front();
}

ValueType type_in(const Table& table, std::size_t column, const std::vector<Value>& row) {
    const Binding* binding = binding_in(table, column, row);
    if (binding == nullptr) {
        return {};
    }
    ValueType type = binding->access->type;
    type.nullable = type.nullable || binding->place.part;
    return type;
}

std::vector<Value> member_values(const Table& table, const void* object) {
    std::vector<Value> values(table.columns.size());
    for (std::size_t column = 0; column < values.size(); ++column) {
        values[column] = extract(table, object, column);
    }
    return values;
}

void require_distinct_fields(const Table& table) {
    for (const Table* child : table.children) {
        const std::string& name = field_name(*child);
        if (column_for_field(table, name) || children_for_field(table, name) != child) {
            throw UsageError{fmt::format("Cannot use JSON for {}: two of its fields would be called {}. Rename one.",
                                         table.name, name),
                             {.table = table.name}};
        }
        require_distinct_fields(*child);
    }
}

}  // namespace holdfast::detail
