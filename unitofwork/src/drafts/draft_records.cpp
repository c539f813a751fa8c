#include "drafts/draft_records.hpp"

#include "tracking/clashes.hpp"
#include "tracking/differences.hpp"

#include "query/loads.hpp"
#include "rows/objects.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

StoredLayout layout_of(const Table& table) {
    StoredLayout layout{table.qualified, {}, {}};
    for (const Column& column : table.columns) {
        layout.columns.push_back(column.name);
    }
    for (const Table* child : table.children) {
        layout.children.push_back(layout_of(*child));
    }
    return layout;
}

std::optional<std::size_t> stored_column(const StoredLayout& layout, const Column& column) {
    const auto found = std::find(layout.columns.begin(), layout.columns.end(), column.name);
    return found == layout.columns.end() ? std::nullopt
                                         : std::optional{static_cast<std::size_t>(found - layout.columns.begin())};
}

std::optional<std::size_t> stored_child(const StoredLayout& layout, const Table& child) {
    const auto found = std::find_if(layout.children.begin(), layout.children.end(),
                                    [&](const StoredLayout& one) { return one.table == child.qualified; });
    return found == layout.children.end() ? std::nullopt
                                          : std::optional{static_cast<std::size_t>(found - layout.children.begin())};
}

void check_shape(const StoredLayout& layout, const Record& stored) {
    if (stored.values.size() != layout.columns.size() || stored.children.size() != layout.children.size()) {
        throw ValueError{"its content is malformed."};
    }
    for (std::size_t index = 0; index < layout.children.size(); ++index) {
        for (const Record& row : stored.children[index]) {
            check_shape(layout.children[index], row);
        }
    }
}

/// The record in today's layout, with NULL and no rows for what is new.
Record refit(const Table& table, const StoredLayout& layout, const Record& stored) {
    Record record;
    for (const Column& column : table.columns) {
        const std::optional<std::size_t> index = stored_column(layout, column);
        record.values.push_back(index ? stored.values[*index] : std::nullopt);
    }
    for (const Table* child : table.children) {
        std::vector<Record>& rows = record.children.emplace_back();
        if (const std::optional<std::size_t> index = stored_child(layout, *child)) {
            for (const Record& row : stored.children[*index]) {
                rows.push_back(refit(*child, layout.children[*index], row));
            }
        }
    }
    return record;
}

/// Finds the edits, between two records in the stored layout, that today's mapping has no place for.
void find_dropped_edits(const Table& table, const StoredLayout& layout, const Record* base, const Record& mine,
                        std::vector<Difference>& found) {
    for (std::size_t index = 0; index < layout.columns.size(); ++index) {
        const Value before = base != nullptr ? base->values[index] : std::nullopt;
        if (!table.named(layout.columns[index]) && mine.values[index] != before) {
            found.push_back({table.name, key_of(table, refit(table, layout, mine)), layout.columns[index], before,
                             mine.values[index]});
        }
    }
    for (std::size_t index = 0; index < layout.children.size(); ++index) {
        const StoredLayout& inner = layout.children[index];
        const auto child = std::find_if(table.children.begin(), table.children.end(),
                                        [&](const Table* one) { return one->qualified == inner.table; });
        if (child == table.children.end()) {
            if (mine.children[index] != children_of(base, index)) {
                throw ValueError{fmt::format("it has edits in {}, which this model does not map.", inner.table),
                                 {.table = inner.table}};
            }
            continue;
        }
        std::unordered_map<std::string, const Record*> before;
        for (const Record& row : children_of(base, index)) {
            before.emplace(key_of(**child, refit(**child, inner, row)), &row);
        }
        for (const Record& row : mine.children[index]) {
            find_dropped_edits(**child, inner, before[key_of(**child, refit(**child, inner, row))], row, found);
        }
    }
}

/// Takes what the layout lacks from the row as it is stored now.
void fill_in(const Table& table, const StoredLayout& layout, Record& record, const Record& now) {
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        if (!stored_column(layout, table.columns[index])) {
            record.values[index] = now.values[index];
        }
    }
    for (std::size_t index = 0; index < table.children.size(); ++index) {
        const Table& child = *table.children[index];
        const std::optional<std::size_t> stored = stored_child(layout, child);
        if (!stored) {
            record.children[index] = now.children[index];
            continue;
        }
        const RowsByKey rows_now{child, now.children[index]};
        for (Record& row : record.children[index]) {
            if (const Record* row_now = rows_now.find(key_of(child, row))) {
                fill_in(child, layout.children[*stored], row, *row_now);
            }
        }
    }
}

void find_gains(const Table& table, const StoredLayout& layout, std::vector<const Column*>& columns, bool& children) {
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        if (stored_column(layout, table.columns[index])) {
            continue;
        }
        if (contains(table.identity, index)) {
            throw ValueError{fmt::format("the key of {} has changed since it was suspended.", table.name),
                             {.table = table.name}};
        }
        columns.push_back(&table.columns[index]);
    }
    for (const Table* child : table.children) {
        if (const std::optional<std::size_t> index = stored_child(layout, *child)) {
            find_gains(*child, layout.children[*index], columns, children);
        } else {
            children = true;
        }
    }
}

}  // namespace

void DraftRecords::add_entity(const Table& table, StoredLayout layout) {
    const bool unchanged = layout == layout_of(table);
    Entity& entity = entities_.emplace_back(Entity{&table, std::move(layout), unchanged});
    find_gains(table, entity.layout, entity.gained, entity.gained_children);
}

void DraftRecords::add(std::size_t entity_number, StoredEntry stored) {
    auto& [entry, flags, base, mine] = stored;
    Entity& entity = entities_[entity_number];
    const Table& table = *entity.table;
    for (const std::optional<Record>* record : {&base, &mine}) {
        if (*record) {
            check_shape(entity.layout, **record);
        }
    }
    if (flags.present && !base && !mine) {
        throw ValueError{"its content is malformed."};
    }
    if (!entity.unchanged) {
        std::vector<Difference> dropped;
        if (mine) {
            find_dropped_edits(table, entity.layout, base && !flags.replaced ? &*base : nullptr, *mine, dropped);
            mine = refit(table, entity.layout, *mine);
        }
        if (!dropped.empty()) {
            open_clash(
                context_->work,
                {.kind = Clash::Kind::dropped_column, .table = table.name, .key = entry->key, .differences = dropped});
        }
        base = base ? std::optional{refit(table, entity.layout, *base)} : std::nullopt;
    }
    if (base && (!entity.gained.empty() || entity.gained_children)) {
        entity.waiting.push_back(std::move(stored));
    } else {
        restore(entity, std::move(stored));
    }
}

void DraftRecords::finish() {
    for (Entity& entity : entities_) {
        if (entity.waiting.empty()) {
            continue;
        }
        const Table& table = *entity.table;
        std::vector<std::string> keys;
        for (const StoredEntry& waiting : entity.waiting) {
            keys.push_back(waiting.entry->key);
        }
        const Load load{table, keys, {}, Sight::all};
        const std::vector<LoadedRows> loaded = load.read(run_read(context_->source, load.statement()));
        const RowsByKey rows_now{table, loaded.front().records};
        for (StoredEntry& waiting : entity.waiting) {
            Record& base = *waiting.base;
            // A mark that is newer than the draft must not turn its edit into a restoration, or its removal into a
            // purge.
            if (const Record* now = rows_now.find(waiting.entry->key);
                now != nullptr && is_deleted(table, *now) == is_deleted(table, base)) {
                fill_in(table, entity.layout, base, *now);
                if (waiting.mine && !waiting.flags.replaced) {
                    fill_in(table, entity.layout, *waiting.mine, *now);
                }
                // A version that is newer than the draft must not vouch for what the draft loaded.
                if (const std::optional<std::size_t> version = table.with_role(Role::version);
                    version && !stored_column(entity.layout, table.columns[*version]) &&
                    !same_content(table, base, *now)) {
                    base.values[*version].reset();
                }
            }
            // Rows that are gone by now get what their members start with, which is then no edit.
            const Object loaded_state = table.description->create();
            populate(table, base, loaded_state.get(), Children::afresh, entity.gained);
            base = extract(table, loaded_state.get(), &base);
            restore(entity, std::move(waiting));
        }
    }
}

void DraftRecords::restore(const Entity& entity, StoredEntry stored) {
    Object object{nullptr, nullptr};
    if (stored.flags.present) {
        object = entity.table->description->create();
        populate(*entity.table, stored.mine ? *stored.mine : *stored.base, object.get(), Children::afresh,
                 entity.gained);
    }
    stored.entry->restore(stored.flags, std::move(stored.base), std::move(object));
}

}  // namespace holdfast::detail
