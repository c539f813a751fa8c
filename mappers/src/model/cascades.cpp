#include "model/cascades.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace holdfast::detail {
namespace {

/// Whether the key is the one by which `parent`, which may be null, owns the rows of `child`.
bool is_ownership(const Table& child, const Table* parent, const CatalogForeignKey& key) {
    return parent != nullptr && child.parent == parent && std::ranges::all_of(child.link(), [&](std::size_t column) {
               return std::ranges::count(key.columns, child.columns[column].name) > 0;
           });
}

/// Many a view is mapped only to be read, without saying so. One with a version or a lock is not.
bool needs_protection(const Table& root) {
    return !root.is_view || root.with_role(Role::version) || root.description->locking != Locking::optimistic;
}

/// Empty unless a join shows all that the key reaches, to a role from which nothing is hidden.
std::string join_sql(const CatalogForeignKey& key, const Storage& origin, const Storage& reached) {
    if (!key.plain_equality || !origin.is_exactly(key.target_lineage) || !reached.is_exactly(key.lineage)) {
        return {};
    }
    // A row that refers to itself does not count as reached.
    std::string join = fmt::format("JOIN {} x ON (x.tableoid, x.ctid) <> (t.tableoid, t.ctid)", quote_table(key.table));
    for (std::size_t index = 0; index < key.columns.size(); ++index) {
        join += fmt::format(" AND x.{} = t.{}", quote_identifier(key.columns[index]),
                            quote_identifier(key.target_columns[index]));
    }
    return join;
}

/// Follows what one key sets off, through unmapped tables and the aggregate's own children, up to mapped tables.
class CascadeWalk {
public:
    /// `start` says which writes to `origin` set it off.
    CascadeWalk(const KeyGraph& graph, const Storage& origin, Cascade start, std::vector<Cascade>& found)
        : graph_{graph}, origin_{origin}, start_{std::move(start)}, found_{found} {}

    /// The key's target rows have been `deleted`, or else updated. `owner` is their table if they are the aggregate's.
    void follow(const CatalogForeignKey& key, bool deleted, const Table* owner) {
        const char action = deleted ? key.on_delete : key.on_update;
        if (action == 'a' || action == 'r' || !passed_.emplace(&key, deleted).second) {
            return;
        }
        const bool direct = passed_.size() == 1;
        const bool deletes = deleted && action == 'c';
        const Table* child = nullptr;
        bool ends = false;
        for (const Storage* reached : graph_.mapped(key.lineage)) {
            const bool covers = lies_within(key.lineage, reached->lineage);
            if (is_ownership(*reached->table, owner, key)) {
                child = reached->table;
                // Children are removed before their parent, unless a policy hid them from the load.
                ends = ends || (direct && start_.on_delete && !child->row_security);
            } else if (needs_protection(*reached->table->root)) {
                add(key, *reached, covers ? key.lineage : reached->lineage, deletes, direct);
                ends = ends || covers;
            }
        }
        for (const CatalogForeignKey* next : ends ? KeyGraph::Keys{} : graph_.to(key.lineage)) {
            if (deletes || next->generated_target ||
                std::ranges::find_first_of(next->target_columns, key.columns) != next->target_columns.end()) {
                follow(*next, deletes, child);
            }
        }
    }

private:
    void add(const CatalogForeignKey& key, const Storage& reached, const Lineage& changed, bool deletes, bool direct) {
        Cascade& cascade = found_.emplace_back(start_);
        cascade.reached = reached.table->name;
        cascade.direct = direct;
        cascade.returns = lies_within(changed, origin_.lineage);
        cascade.counted = (cascade.returns ? origin_.lineage : changed).front();
        cascade.deletes = deletes;
        cascade.screened = origin_.table->row_security || reached.table->row_security;
        cascade.join = direct && !key.generated_target ? join_sql(key, origin_, reached) : "";
    }

    const KeyGraph& graph_;
    const Storage& origin_;
    Cascade start_;
    std::vector<Cascade>& found_;
    std::set<std::pair<const CatalogForeignKey*, bool>> passed_;
};

/// The columns whose update can change what the key refers to.
Columns feeding_columns(const Table& table, const CatalogForeignKey& key) {
    Columns columns = without(all_columns(table), table.identity);
    std::erase_if(columns, [&](std::size_t column) {
        return !table.is_view && !key.generated_target &&
               std::ranges::count(key.target_columns, table.columns[column].name) == 0;
    });
    return columns;
}

}  // namespace

std::vector<Cascade> find_cascades(const KeyGraph& graph, const Table& table) {
    std::vector<Cascade> found;
    for (const Storage& origin : graph.storage(table)) {
        for (const CatalogForeignKey* key : graph.to(origin.lineage)) {
            // To a key that points at one partition, a row that moves out of it is deleted.
            const Columns moving = lies_within(origin.lineage, key->target_lineage) ? Columns{} : all_columns(table);
            CascadeWalk{graph, origin, {key->name, true, moving}, found}.follow(*key, true, &table);
            if (const Columns feeding = feeding_columns(table, *key); !feeding.empty()) {
                CascadeWalk{graph, origin, {key->name, false, feeding}, found}.follow(*key, false, &table);
            }
        }
    }
    return found;
}

}  // namespace holdfast::detail
