#include "json/writing.hpp"

#include "json/fields.hpp"
#include "json/values.hpp"
#include "rows/objects.hpp"

#include <fmt/core.h>

namespace holdfast::detail {
namespace {

nlohmann::json json_of_children(const Table& child, const void* parent) {
    void* holder = holder_of(child, parent);
    const std::optional<std::size_t> linked = linked_column(child);
    nlohmann::json list = nlohmann::json::array();
    for (std::size_t row = 0; row < access_of(child).size(holder); ++row) {
        nlohmann::json element = json_of_object(child, access_of(child).at(holder, row));
        list.push_back(std::move(linked ? element[child.columns[*linked].name] : element));
    }
    if (child.description->collection->single) {
        return list.empty() ? nlohmann::json() : std::move(list.front());
    }
    return list;
}

}  // namespace

nlohmann::json json_of_object(const Table& table, const void* object) {
    const std::vector<Value> values = member_values(table, object);
    nlohmann::json json = nlohmann::json::object();
    for (std::size_t index = 0; index < values.size(); ++index) {
        const Column& column = table.columns[index];
        try {
            if (has_field(column)) {
                json[column.name] = json_of_value(values[index], type_in(table, index, values));
            }
        } catch (const ValueError& error) {
            throw ValueError{fmt::format("Cannot write {}.{} as JSON: {}", table.name, column.name, error.what()),
                             {.table = table.name, .column = column.name}};
        }
    }
    for (const Table* child : table.children) {
        json[field_name(*child)] = json_of_children(*child, object);
    }
    return json;
}

}  // namespace holdfast::detail
