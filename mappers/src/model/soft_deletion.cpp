#include "model/soft_deletion.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::detail {

void check_soft_deletion(const std::deque<Table>& tables, Mismatches& mismatches) {
    for (const Table& table : tables) {
        if (!table.deletion) {
            continue;
        }
        if (std::ranges::count(table.columns, Role::deletion, &Column::role) > 1) {
            mismatches.push_back(fmt::format("{}: it can have only one column for soft deletion", table.name));
        }
        if (table.description->immutable) {
            mismatches.push_back(
                fmt::format("{}: an immutable row is never removed, so it cannot have soft deletion", table.name));
        }
        const std::string& mark = table.columns[*table.deletion].name;
        if (std::ranges::any_of(tables, [&](const Table& other) {
                return other.quoted == table.quoted && (!other.deletion || other.columns[*other.deletion].name != mark);
            })) {
            mismatches.push_back(
                fmt::format("{}: one of its mappings has soft deletion by {}, so all need it", table.name, mark));
        }
    }
}

}  // namespace holdfast::detail
