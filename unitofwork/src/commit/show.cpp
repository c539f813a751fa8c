#include "commit/show.hpp"

#include "rows/objects.hpp"

#include <algorithm>

namespace holdfast::detail {
namespace {

bool ran_triggers(const Table& table) {
    return table.has_triggers || std::any_of(table.children.begin(), table.children.end(),
                                             [](const Table* child) { return ran_triggers(*child); });
}

bool same_children(const Table& table, const Record& left, const Record& right) {
    for (std::size_t index = 0; index < table.children.size(); ++index) {
        const Table& child = *table.children[index];
        if (!std::equal(left.children[index].begin(), left.children[index].end(), right.children[index].begin(),
                        right.children[index].end(), [&](const Record& one, const Record& other) {
                            return key_of(child, one) == key_of(child, other) && same_children(child, one, other);
                        })) {
            return false;
        }
    }
    return true;
}

/// The record that is to become the loaded state; null if the user has no object for it.
Record* committed_record(Change& change) {
    if (!change.after && change.entry->present) {
        change.after = change.entry->base;
    }
    return change.after ? &*change.after : nullptr;
}

}  // namespace

void read_back(const Plan& plan, const std::vector<Result>& results) {
    for (std::size_t index = 0; index < plan.steps.size(); ++index) {
        const Plan::Step& step = plan.steps[index];
        if (step.purpose == Purpose::write) {
            read_back(plan.writes[step.index], results[index]);
        } else if (step.purpose == Purpose::adjustment) {
            const auto [change, adjustment] = plan.adjustments[step.index];
            if (Record* record = committed_record(*change)) {
                record->values[change->entry->table->named(adjustment->column).value()] = results[index].cell(0, 0);
            }
        }
    }
}

Reload::Reload(Changes& changes, Which which) {
    for (Change& change : changes.aggregates) {
        const Table* table = change.entry->table;
        if (change.entry->present && (change.written || change.adjusted) && (which == all || ran_triggers(*table))) {
            const auto group =
                std::find_if(groups_.begin(), groups_.end(), [&](const Group& other) { return other.table == table; });
            (group != groups_.end() ? *group : groups_.emplace_back(Group{table, {}})).changes.push_back(&change);
        }
    }
    for (const Group& group : groups_) {
        std::vector<std::string> keys;
        for (const Change* change : group.changes) {
            keys.push_back(change->entry->key);
        }
        loads_.emplace_back(*group.table, keys);
    }
}

std::vector<Statement> Reload::statements() const {
    std::vector<Statement> statements;
    for (const Load& load : loads_) {
        statements.push_back(load.statement());
    }
    return statements;
}

void Reload::apply(std::span<const Result> results) const {
    for (std::size_t index = 0; index < groups_.size(); ++index) {
        const Table& table = *groups_[index].table;
        const std::vector<LoadedRows> loaded = loads_[index].read(results[index]);
        const RowsByKey stored{table, loaded.front().records};
        for (Change* change : groups_[index].changes) {
            if (const Record* record = stored.find(change->entry->key)) {
                change->children_differ = !same_children(table, *committed_record(*change), *record);
                change->after = *record;
            }
        }
    }
}

void show_committed_state(Changes& changes) {
    for (Change& change : changes.aggregates) {
        Entry& entry = *change.entry;
        if (change.after && (change.written || change.adjusted)) {
            entry.base = std::move(change.after);
            populate(*entry.table, *entry.base, entry.object.get(),
                     change.children_differ ? Children::afresh : Children::in_place);
        }
    }
}

}  // namespace holdfast::detail
