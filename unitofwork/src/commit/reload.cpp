#include "commit/reload.hpp"

#include "query/loads.hpp"

#include <algorithm>
#include <map>

namespace holdfast::detail {
namespace {

bool ran_triggers(const Table& table) {
    return table.has_triggers || table.has_rules ||
           std::any_of(table.children.begin(), table.children.end(),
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

void take_stored(Changes& changes, const std::vector<std::size_t>& places, const LoadedRows& loaded) {
    const RowsByKey stored{*loaded.table, loaded.records};
    for (const std::size_t place : places) {
        Change& change = changes.aggregates[place];
        // By the key that the write returned, which a trigger may have changed.
        if (const Record* record = stored.find(key_of(*loaded.table, *change.committed_record()))) {
            change.showing = same_children(*loaded.table, *change.committed_record(), *record)
                                 ? Showing::all_members
                                 : Showing::children_afresh;
            change.after = *record;
        }
    }
}

}  // namespace

void add_reload_steps(Steps& steps, const Changes& changes, Reload which) {
    std::map<std::size_t, std::vector<std::size_t>> places_by_table;
    for (std::size_t place = 0; place < changes.aggregates.size(); ++place) {
        const Change& change = changes.aggregates[place];
        const Table& table = *change.entry->table;
        if (change.entry->present() && change.stores_anything() && (which == Reload::all || ran_triggers(table))) {
            places_by_table[table.index].push_back(place);
        }
    }
    for (const auto& group : places_by_table) {
        const std::vector<std::size_t>& places = group.second;
        std::vector<std::string> keys;
        keys.reserve(places.size());
        for (const std::size_t place : places) {
            keys.push_back(changes.aggregates[place].entry->key);
        }
        const Load load{*changes.aggregates[places.front()].entry->table, keys};
        steps.push_back({load.statement(), {}, [load, places](Changes& stored, const Result& result) {
                             take_stored(stored, places, load.read(result).front());
                         }});
    }
}

}  // namespace holdfast::detail
