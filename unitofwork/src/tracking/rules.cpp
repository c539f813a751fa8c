#include "tracking/rules.hpp"

#include "rows/rules.hpp"

#include <fmt/core.h>

namespace holdfast::detail {

void derive_all(Work& work) {
    for (const Entry& entry : work.entries) {
        if (entry.present() && entry.use() == Use::edit) {
            derive(*entry.table, entry.object());
        }
    }
}

void require_adjustable(const Table& table, const Column& counter) {
    if (rules_may_read(table, counter)) {
        throw UsageError{
            fmt::format("Cannot adjust {}.{}: a rule or a derived field may read it, and would not see the "
                        "result. Use edit(), or say with rules_ignore() in the mapping that none does.",
                        table.name, counter.name),
            {.table = table.name, .column = counter.name}};
    }
}

void require_rules(const Changes& changes) {
    std::vector<BrokenRule> broken;
    for (const Change& change : changes.aggregates) {
        const Table& table = *change.entry->table;
        // A draft may be older than the rule.
        for (const Adjustment& adjustment : change.entry->adjustments) {
            require_adjustable(table, table.columns[table.named(adjustment.column).value()]);
        }
        if (change.written && change.after) {
            find_broken_rules(table, change.entry->object(), *change.after, broken);
        }
    }
    throw_if_broken(std::move(broken));
}

}  // namespace holdfast::detail
