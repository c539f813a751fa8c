#include "model/constraints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace holdfast::detail {
namespace {

bool acts(char action) {
    return action != 'a' && action != 'r';
}

bool is_ownership(const Table& child, const Table& parent, const CatalogForeignKey& key) {
    const std::optional<Columns> columns = mapped_columns(child, key.columns);
    return child.parent == &parent && columns &&
           std::all_of(child.link().begin(), child.link().end(),
                       [&](std::size_t column) { return contains(*columns, column); });
}

std::string join_sql(const CatalogForeignKey& key, const std::string& alias, const std::string& target_alias) {
    // A row that refers to itself does not count as reached.
    std::string join = fmt::format(" JOIN {} {} ON ({}.tableoid, {}.ctid) <> (t.tableoid, t.ctid)",
                                   quote_table(key.table), alias, alias, alias);
    for (std::size_t index = 0; index < key.columns.size(); ++index) {
        join += fmt::format(" AND {}.{} = {}.{}", alias, quote_identifier(key.columns[index]), target_alias,
                            quote_identifier(key.target_columns[index]));
    }
    return join;
}

/// The database's foreign keys, over mapped and unmapped tables alike.
class KeyGraph {
public:
    KeyGraph(const std::deque<Table>& tables, const std::vector<CatalogForeignKey>& keys) {
        for (const Table& table : tables) {
            if (!table.root->read_only || !mapped_.contains(table.qualified)) {
                mapped_[table.qualified] = &table;
            }
        }
        for (const CatalogForeignKey& key : keys) {
            from_[key.table.str()].push_back(&key);
            to_[key.target.str()].push_back(&key);
        }
    }

    std::size_t rank(const std::string& table) {
        if (const auto [entry, first_visit] = ranks_.try_emplace(table, 0); first_visit) {
            for (const CatalogForeignKey* key : from_[table]) {
                rank(key->target.str());
            }
            if (const Table* own = mapped(table); own != nullptr && own->parent != nullptr) {
                rank(own->parent->qualified);
            }
            entry->second = ++ranked_;
        }
        return ranks_[table];
    }

    std::vector<Constraint> foreign_keys(const Table& table) {
        std::vector<Constraint> constraints;
        for (const CatalogForeignKey* key : from_[table.qualified]) {
            const Table* target = mapped(key->target.str());
            const std::optional<Columns> columns = mapped_columns(table, key->columns);
            const std::optional<Columns> target_columns =
                target != nullptr ? mapped_columns(*target, key->target_columns) : std::nullopt;
            if (columns && target_columns) {
                constraints.push_back({quote_table({key->table.schema, key->name}), *columns, key->deferrable,
                                       key->deferred, target, *target_columns, key->on_delete != 'a'});
            }
        }
        return constraints;
    }

    std::vector<Cascade> cascades(const Table& table) {
        std::vector<Cascade> found;
        for (const CatalogForeignKey* key : to_[table.qualified]) {
            const Table* reached = mapped(key->table.str());
            if (reached != nullptr && is_ownership(*reached, table, *key)) {
                continue;
            }
            Cascade cascade{key->name, "", {join_sql(*key, "x1", "t")}, acts(key->on_delete), {}};
            if (reached == nullptr) {
                if (key->on_delete == 'c') {
                    follow(cascade, {key->table.str()}, key->table.str(), found);
                }
                continue;
            }
            for (const std::string& name : key->target_columns) {
                if (const std::optional<std::size_t> column = table.named(name); column && acts(key->on_update)) {
                    cascade.on_update.push_back(*column);
                }
            }
            cascade.reached = reached->name;
            if (cascade.on_delete || !cascade.on_update.empty()) {
                found.push_back(std::move(cascade));
            }
        }
        return found;
    }

    bool is_in_foreign_key(const Table& table, const std::string& column) {
        return std::ranges::any_of(from_[table.qualified],
                                   [&](const auto* key) { return std::ranges::count(key->columns, column) > 0; }) ||
               std::ranges::any_of(to_[table.qualified], [&](const auto* key) {
                   return std::ranges::count(key->target_columns, column) > 0;
               });
    }

private:
    const Table* mapped(const std::string& table) const {
        const auto found = mapped_.find(table);
        return found == mapped_.end() ? nullptr : found->second;
    }

    /// Goes on from the unmapped table `last`, whose rows the cascade so far deletes.
    void follow(const Cascade& so_far, const std::set<std::string>& passed, const std::string& last,
                std::vector<Cascade>& found) {
        for (const CatalogForeignKey* key : to_[last]) {
            Cascade cascade = so_far;
            cascade.joins.push_back(
                join_sql(*key, fmt::format("x{}", passed.size() + 1), fmt::format("x{}", passed.size())));
            const std::string next = key->table.str();
            if (const Table* reached = mapped(next); reached != nullptr && acts(key->on_delete)) {
                cascade.reached = reached->name;
                found.push_back(std::move(cascade));
            } else if (std::set<std::string> further = passed; key->on_delete == 'c' && further.insert(next).second) {
                follow(cascade, further, next, found);
            }
        }
    }

    std::map<std::string, const Table*> mapped_;
    std::map<std::string, std::vector<const CatalogForeignKey*>> from_;
    std::map<std::string, std::vector<const CatalogForeignKey*>> to_;
    std::map<std::string, std::size_t> ranks_;
    std::size_t ranked_ = 0;
};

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
    KeyGraph graph{tables, catalog.foreign_keys};
    for (std::size_t index = 0; index < tables.size(); ++index) {
        Table& table = tables[index];
        const CatalogTable& stored = *catalog.tables[index];
        for (const CatalogUnique& unique : stored.uniques) {
            if (const std::optional<Columns> columns = mapped_columns(table, unique.columns)) {
                table.uniques.push_back(
                    {quote_table({stored.name.schema, unique.name}), *columns, unique.deferrable, unique.deferred});
            }
        }
        // A generated column could carry any other into a key.
        const bool all_constrained =
            stored.has_other_exclusions || std::ranges::any_of(stored.columns, &CatalogColumn::generated);
        for (Column& column : table.columns) {
            column.constrained = all_constrained || graph.is_in_foreign_key(table, column.name) ||
                                 std::ranges::any_of(stored.uniques, [&](const CatalogUnique& unique) {
                                     return std::ranges::count(unique.columns, column.name) > 0;
                                 });
        }
        table.foreign_keys = graph.foreign_keys(table);
        table.cascades = graph.cascades(table);
        table.rank = graph.rank(table.qualified);
    }
}

}  // namespace holdfast::detail
