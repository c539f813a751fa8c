#include <holdfast/mappers/differences.hpp>
#include "live_schema.hpp"
#include "rows/objects.hpp"

#include <algorithm>

namespace holdfast::detail {
namespace {

/// Columns that were mapped only after the difference was put in a draft go into `unknown`.
Record record_of_side(const Table& table, const Difference& row, Value Difference::*side,
                      std::vector<const Column*>& unknown) {
    Record record{std::vector<Value>(table.columns.size()), std::vector<std::vector<Record>>(table.children.size())};
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        const Column& column = table.columns[index];
        if (const auto part = std::ranges::find(row.parts, column.name, &Difference::column); part != row.parts.end()) {
            record.values[index] = (*part).*side;
        } else if (std::ranges::count(unknown, &column) == 0) {
            unknown.push_back(&column);
        }
    }
    for (std::size_t index = 0; index < table.children.size(); ++index) {
        const Table& child = *table.children[index];
        for (const Difference& part : row.parts) {
            if (part.column.empty() && part.table == child.name && part.*side) {
                record.children[index].push_back(record_of_side(child, part, side, unknown));
            }
        }
    }
    return record;
}

}  // namespace

bool is_difference_in(const Reader& db, const Difference& difference, Member member, ValueType type) {
    return std::ranges::any_of(db.live_schema().current().tables(), [&](const Table& table) {
        const auto index = table.name == difference.table ? table.named(difference.column) : std::nullopt;
        // A difference in the position column lists keys, and a link's member is the whole list.
        return index && table.columns[*index].role != Role::position &&
               std::ranges::any_of(table.columns[*index].bindings, [&](const Binding& binding) {
                   return binding.path.back() == member && binding.access->type.array == type.array;
               });
    });
}

const Table* table_of_row(const Reader& db, const Difference& difference, const std::type_info& type) {
    for (const Table& table : db.live_schema().current().tables()) {
        if (!difference.parts.empty() && table.name == difference.table && *table.description->type == type) {
            return &table;
        }
    }
    return nullptr;
}

void show_row(const Table& table, const Difference& difference, Value Difference::*side, void* object) {
    std::vector<const Column*> unknown;
    const Record record = record_of_side(table, difference, side, unknown);
    populate(table, record, object, Children::afresh, unknown);
}

}  // namespace holdfast::detail
