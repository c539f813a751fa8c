#include "model/shared_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace holdfast::detail {
namespace {

bool writes_rows_of(const CatalogTable& writer, const CatalogTable& other) {
    const auto meet = [](const CatalogSource& left, const CatalogSource& right) {
        return left.oid == right.oid && left.writes && right.writes && !(left.ancestor && right.ancestor);
    };
    return std::ranges::find_first_of(writer.sources, other.sources, meet) != writer.sources.end();
}

/// The gates that this model's writers take, by a table's quoted name.
struct WritersGates {
    std::map<std::string, Gate> of;          ///< That of the table's root.
    std::multimap<std::string, Gate> below;  ///< Those of its partitions and inheritors.
};

WritersGates writers_gates(const std::deque<Table>& tables, const Catalog& catalog, Mismatches& mismatches) {
    WritersGates writers;
    for (const Table& table : tables) {
        if (table.quoted.empty() || table.root->read_only || table.root->is_view) {
            continue;
        }
        if (!writers.of.emplace(table.quoted, table.root->gate).second) {
            mismatches.push_back(
                fmt::format("{}: it is mapped twice, and one of the two must be read_only()", table.name));
        }
        for (const CatalogSource& source : catalog.tables[table.index]->sources) {
            if (source.ancestor) {
                writers.below.emplace(quote_table(source.name), table.root->gate);
            }
        }
    }
    return writers;
}

}  // namespace

bool passes_other_entity(const Table& root, const std::deque<Table>& tables, const Catalog& catalog) {
    for (const Table* table : root.family()) {
        const CatalogTable& own = *catalog.tables[table->index];
        // What a trigger or a rule writes is its author's choice, as on any table.
        const bool direct = !own.has_rules && !(own.is_view() && own.has_triggers);
        for (const Table& other : tables) {
            const TableDescription& entity = *other.root->description;
            if (&other == table || other.quoted.empty() || entity.read_only) {
                continue;
            }
            const bool guarded =
                entity.locking != Locking::optimistic || (!other.root->is_view && (direct || entity.immutable));
            if (other.quoted == table->quoted ||
                (other.root != &root && guarded && writes_rows_of(own, *catalog.tables[other.index]))) {
                return true;
            }
        }
    }
    return false;
}

// Everyone takes the gates of a table's ancestors too, so a partition and its parent meet there, however many
// partitions there are. Earlier releases take only the root's gate, so those of the mapped tables below are added.
void resolve_gates(std::deque<Table>& tables, const Catalog& catalog, Mismatches& mismatches) {
    const WritersGates writers = writers_gates(tables, catalog, mismatches);
    for (Table& root : tables) {
        std::set<Gate> gates;
        std::set<Gate> outer;
        for (const Table* table : root.parent == nullptr ? root.family() : std::vector<const Table*>{}) {
            if (table->quoted.empty()) {
                continue;
            }
            for (const CatalogSource& source : catalog.tables[table->index]->sources) {
                const Gate own{quote_table(source.name), source.oid};
                if (const auto writer = writers.of.find(own.table); writer != writers.of.end()) {
                    gates.insert(writer->second);
                } else {
                    (source.writes ? gates : outer).insert(own);
                }
                for (auto [below, end] = writers.below.equal_range(own.table); !source.ancestor && below != end;
                     ++below) {
                    gates.insert(below->second);
                }
            }
        }
        if (gates.empty() && root.is_view && !root.read_only) {
            gates.insert(root.gate);
        }
        root.gates.assign(gates.begin(), gates.end());
        root.outer_gates.assign(outer.begin(), outer.end());
    }
}

}  // namespace holdfast::detail
