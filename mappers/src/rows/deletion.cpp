#include "rows/deletion.hpp"

#include <fmt/core.h>

namespace holdfast::detail {

bool is_deleted(const Table& table, const Record& record) {
    if (!table.deletion || *table.deletion >= record.values.size()) {
        return false;
    }
    const Value& mark = record.values[*table.deletion];
    return mark && (table.columns[*table.deletion].kind != Kind::boolean || from_value<bool>(*mark));
}

Sight sight_of(const Table& table, const Record* record) {
    return record != nullptr && is_deleted(table, *record) ? Sight::deleted : Sight::live;
}

void clear_mark(const Table& table, Record& record) {
    const std::size_t column = table.deletion.value();
    record.values[column] = table.columns[column].kind == Kind::boolean ? to_value(false) : Value{};
}

void throw_key_kept(const Table& table, const std::string& key) {
    const std::string shown = shown_key(table, key);
    throw UsageError{
        fmt::format("Cannot add {} {}: a removed row keeps that key. Restore and edit it, or purge it first.",
                    table.name, shown),
        {.table = table.name, .key = shown}};
}

}  // namespace holdfast::detail
