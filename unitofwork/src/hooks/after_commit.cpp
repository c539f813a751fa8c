#include "hooks/after_commit.hpp"

#include "tracking/tenants.hpp"

namespace holdfast::detail {

void require_reportable(const Context& context, const Changes& changes) {
    if (context.within != nullptr && context.core->options.after_commit && changes.stores_anything()) {
        throw UsageError{
            "Cannot commit within a system transaction: DatabaseOptions::after_commit would never learn the outcome. "
            "Use a Database without that callback."};
    }
}

std::vector<PendingChange> report_stored(const Context& context, const Changes& changes) {
    std::vector<PendingChange> stored;
    if (!context.core->options.after_commit) {
        return stored;
    }
    for (const Change& change : changes.aggregates) {
        if (change.stores_anything()) {
            stored.push_back(change.report(change.mine()));
            if (change.after) {
                stored.back().key = key_of(*change.entry->table, *change.after);  // a trigger may have chosen it
            }
        }
    }
    return without_tenants(context, std::move(stored));
}

}  // namespace holdfast::detail
