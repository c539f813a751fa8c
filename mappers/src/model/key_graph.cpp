#include "model/key_graph.hpp"

#include <algorithm>

namespace holdfast::detail {
namespace {

template <class T>
std::vector<const T*> sharing_rows(const std::multimap<std::uint32_t, const T*>& all, Lineage T::*end,
                                   const Lineage& table) {
    std::vector<const T*> found;
    for (auto [one, last] = all.equal_range(table.back()); one != last; ++one) {
        if (lies_within(one->second->*end, table) || lies_within(table, one->second->*end)) {
            found.push_back(one->second);
        }
    }
    return found;
}

std::vector<Storage> storage_of(const Table& table, const CatalogTable& stored) {
    std::vector<Storage> found;
    if (table.is_view) {
        for (const CatalogSource& source : stored.sources) {
            if (!table.root->read_only && source.writes) {
                found.push_back({&table, {source.oid}});
            }
        }
        return found;
    }
    found.push_back({&table, stored.lineage.empty() ? Lineage{stored.oid} : stored.lineage});
    for (const std::uint32_t heir : table.only ? std::vector<std::uint32_t>{} : stored.heirs) {
        found.push_back({&table, {heir}});
    }
    return found;
}

}  // namespace

bool lies_within(const Lineage& part, const Lineage& whole) {
    return std::ranges::count(part, whole.front()) > 0;
}

KeyGraph::KeyGraph(const std::deque<Table>& tables, const Catalog& catalog) : storage_(tables.size()) {
    std::map<std::uint32_t, const Table*> chosen;
    for (const Table& table : tables) {
        storage_[table.index] = storage_of(table, *catalog.tables[table.index]);
        if (!table.root->read_only || !chosen.contains(table.gate.oid)) {
            chosen[table.gate.oid] = &table;
        }
    }
    for (const auto& [oid, table] : chosen) {
        for (const Storage& one : storage(*table)) {
            mapped_.emplace(one.lineage.back(), &one);
        }
    }
    for (const CatalogForeignKey& key : catalog.foreign_keys) {
        from_.emplace(key.lineage.back(), &key);
        to_.emplace(key.target_lineage.back(), &key);
    }
}

std::vector<const Storage*> KeyGraph::mapped(const Lineage& table) const {
    return sharing_rows(mapped_, &Storage::lineage, table);
}

KeyGraph::Keys KeyGraph::from(const Lineage& table) const {
    return sharing_rows(from_, &CatalogForeignKey::lineage, table);
}

KeyGraph::Keys KeyGraph::to(const Lineage& table) const {
    return sharing_rows(to_, &CatalogForeignKey::target_lineage, table);
}

}  // namespace holdfast::detail
