#include "write/references.hpp"

#include "sql/checks.hpp"
#include "sql/tuples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace holdfast::detail {
namespace {

bool sets_reference(const RowWrite& write, const Reference& reference) {
    return write.after != nullptr && std::ranges::any_of(reference.columns, [&](std::size_t column) {
               return write.before == nullptr || write.before->values[column] != write.after->values[column];
           });
}

}  // namespace

void ReferenceCheck::throw_violation() const {
    const Table& table = *reference->table;
    const std::string& column = table.columns[reference->columns.back()].name;
    throw ConstraintViolation{
        fmt::format(
            "Cannot store {}.{}: it refers to {}{}, which does not exist or has been removed. Refer to another.",
            table.name, column, key.empty() ? "a row of " : "",
            key.empty() ? reference->target->name : reference->target->name + ' ' + key),
        {.sqlstate = "23503", .table = table.name, .column = column}};
}

ReferredKeys referred_keys(const std::vector<RowWrite>& writes) {
    ReferredKeys wanted;
    for (const RowWrite& write : writes) {
        for (const Reference& reference : write.table->checked_references) {
            const Table& target = *reference.target;
            if (auto key = sets_reference(write, reference)
                               ? key_in(write.after->values, reference.columns, target, target.identity)
                               : std::nullopt) {
                wanted[{write.table->index, &reference}].insert(std::move(*key));
            }
        }
    }
    return wanted;
}

std::vector<ReferenceCheck> check_references(const std::vector<RowWrite>& writes) {
    std::vector<ReferenceCheck> checks;
    for (const auto& [place, keys] : referred_keys(writes)) {
        const Table& target = *place.second->target;
        const KeyRecords records{target, std::vector(keys.begin(), keys.end())};
        for (const Records slice : slices(records.rows())) {
            checks.push_back({expect_visible(target, slice), place.second,
                              slice.size() == 1 ? shown_key(target, key_of(target, *slice.front())) : ""});
        }
    }
    return checks;
}

}  // namespace holdfast::detail
