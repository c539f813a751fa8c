#include "tools/initial_values.hpp"

#include <holdfast/orm/errors.hpp>

namespace holdfast::detail {
namespace {

void add_initial_values(const TableDescription& table, void* object, InitialValues& values) {
    std::vector<void*> parts;
    const auto address = [&](const Place& place) -> void* {
        void* const base = place.part ? parts[*place.part] : object;
        return base == nullptr ? nullptr : static_cast<char*>(base) + place.offset;
    };
    for (const Part& part : table.parts) {
        void* const holder = address(part.place);
        parts.push_back(holder != nullptr && part.access->size(holder) > 0 ? part.access->at(holder, 0) : nullptr);
        if (parts.back() != nullptr && part.discriminator) {
            values[&table.columns[*part.discriminator]] = part.label;
        }
    }
    for (const ColumnDescription& column : table.columns) {
        for (const Binding& binding : column.bindings) {
            try {
                const void* const member = address(binding.place);
                if (const Value value = member == nullptr ? Value{} : binding.access->get(member)) {
                    values.emplace(&column, *value);
                }
            } catch (const ValueError&) {  // such as an enumerator with no label
            }
        }
    }
    for (const TableDescription& child : table.children) {
        void* const holder = address({.offset = child.collection->offset});
        child.collection->access->resize(holder, 0);
        child.collection->access->resize(holder, 1);
        add_initial_values(child, child.collection->access->at(holder, 0), values);
    }
}

}  // namespace

InitialValues initial_values(const Model& model) {
    InitialValues values;
    for (const TableDescription& root : model.roots()) {
        add_initial_values(root, root.create().get(), values);
    }
    return values;
}

}  // namespace holdfast::detail
