#include "model/constraints.hpp"

#include "model/cascades.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace holdfast::detail {
namespace {

/// Numbers the tables, each after those that it refers to, also through unmapped ones.
class Ranking {
public:
    explicit Ranking(const KeyGraph& graph) : graph_{graph} {}

    std::size_t rank(const Table& table) {
        const auto [entry, first_visit] = ranks_.try_emplace(&table, 0);
        if (first_visit) {
            for (const Storage& storage : graph_.storage(table)) {
                rank_targets(storage.lineage);
            }
            if (table.parent != nullptr) {
                rank(*table.parent);
            }
            entry->second = ++ranked_;
        }
        return entry->second;
    }

private:
    void rank_targets(const Lineage& table) {
        for (const CatalogForeignKey* key : graph_.from(table)) {
            const std::vector<const Storage*> targets = graph_.mapped(key->target_lineage);
            for (const Storage* target : targets) {
                rank(*target->table);
            }
            if (targets.empty() && passed_.insert(key->target_lineage.front()).second) {
                rank_targets(key->target_lineage);
            }
        }
    }

    const KeyGraph& graph_;
    std::map<const Table*, std::size_t> ranks_;
    std::set<std::uint32_t> passed_;
    std::size_t ranked_ = 0;
};

void add_foreign_keys(const KeyGraph& graph, const Storage& own, Table& table) {
    for (const CatalogForeignKey* key : graph.from(own.lineage)) {
        const std::optional<Columns> columns = mapped_columns(table, key->columns);
        for (const Storage* target : graph.mapped(key->target_lineage)) {
            if (const std::optional<Columns> theirs = mapped_columns(*target->table, key->target_columns);
                columns && theirs) {
                const bool exact = own.is_exactly(key->lineage) && target->is_exactly(key->target_lineage);
                table.foreign_keys.push_back({key->settable, *columns, key->deferrable, key->deferred, target->table,
                                              *theirs, key->on_delete != 'a', exact});
            }
        }
    }
}

std::set<std::string> columns_in_keys(const KeyGraph& graph, const Table& table, const CatalogTable& stored) {
    std::set<std::string> names;
    for (const CatalogUnique& unique : stored.uniques) {
        names.insert(unique.columns.begin(), unique.columns.end());
    }
    for (const Storage& own : graph.storage(table)) {
        for (const CatalogForeignKey* key : graph.from(own.lineage)) {
            names.insert(key->columns.begin(), key->columns.end());
        }
        for (const CatalogForeignKey* key : graph.to(own.lineage)) {
            names.insert(key->target_columns.begin(), key->target_columns.end());
        }
    }
    return names;
}

}  // namespace

std::optional<Columns> mapped_columns(const Table& table, const std::vector<std::string>& names) {
    Columns columns;
    for (const std::string& name : names) {
        const std::optional<std::size_t> column = table.named(name);
        if (!column) {
            return std::nullopt;
        }
        columns.push_back(*column);
    }
    return columns;
}

void resolve_constraints(std::deque<Table>& tables, const Catalog& catalog) {
    const KeyGraph graph{tables, catalog};
    Ranking ranking{graph};
    for (std::size_t index = 0; index < tables.size(); ++index) {
        Table& table = tables[index];
        const CatalogTable& stored = *catalog.tables[index];
        for (const CatalogUnique& unique : stored.uniques) {
            if (const std::optional<Columns> columns = mapped_columns(table, unique.columns)) {
                table.uniques.push_back({unique.settable, *columns, unique.deferrable, unique.deferred});
            }
        }
        // A generated column could carry any other into a key.
        const bool all_constrained =
            stored.has_other_exclusions || std::ranges::any_of(stored.columns, &CatalogColumn::generated);
        const std::set<std::string> in_keys = columns_in_keys(graph, table, stored);
        for (Column& column : table.columns) {
            column.constrained = all_constrained || in_keys.contains(column.name);
        }
        for (const Storage& own : graph.storage(table)) {
            add_foreign_keys(graph, own, table);
        }
        table.cascades = find_cascades(graph, table);
        table.rank = ranking.rank(table);
    }
}

}  // namespace holdfast::detail
