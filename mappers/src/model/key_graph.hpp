#pragma once

#include "model/table.hpp"

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

namespace holdfast::detail {

/// Whether the first is the second, or a partition of it.
bool lies_within(const Lineage& part, const Lineage& whole);

/// Where a mapped table keeps rows: in itself, in a table that inherits from it, or under it if it is a writable view.
struct Storage {
    const Table* table;
    Lineage lineage;

    /// Whether this is the mapped table itself, and that is also a key's `end`.
    bool is_exactly(const Lineage& end) const { return lineage == end && end.front() == table->gate.oid; }
};

/// The database's foreign keys, over mapped and unmapped tables alike. What concerns a partition also concerns the
/// tables above and below it, since they share rows.
class KeyGraph {
public:
    using Keys = std::vector<const CatalogForeignKey*>;

    /// It points into both. `catalog.tables` is in the same order as `tables`.
    KeyGraph(const std::deque<Table>& tables, const Catalog& catalog);

    const std::vector<Storage>& storage(const Table& table) const { return storage_[table.index]; }

    /// The mapped tables that share rows with this one. Of two mappings of one table, the writable one.
    std::vector<const Storage*> mapped(const Lineage& table) const;

    Keys from(const Lineage& table) const;
    Keys to(const Lineage& table) const;

private:
    std::vector<std::vector<Storage>> storage_;
    std::multimap<std::uint32_t, const Storage*> mapped_;  ///< These three are by topmost table.
    std::multimap<std::uint32_t, const CatalogForeignKey*> from_;
    std::multimap<std::uint32_t, const CatalogForeignKey*> to_;
};

}  // namespace holdfast::detail
