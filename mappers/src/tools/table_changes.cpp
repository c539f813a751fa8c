#include "tools/table_changes.hpp"

#include "model/tenants.hpp"
#include "tools/column_changes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

Names names_at(const TableDescription& table, const Columns& columns) {
    Names names;
    for (const std::size_t index : columns) {
        names.push_back(table.columns[index].name);
    }
    return names;
}

/// Whether the rows of `child`, or of a table below it, refer to an entity that has a tenant.
bool refers_to_tenants(const Model& model, const TableDescription& child, const TableDescription& parent) {
    const auto has_tenant = [&](const ReferenceDescription& reference) {
        return std::ranges::any_of(model.roots(), [&](const TableDescription& root) {
            return root.tenant && *root.type == *reference.target;
        });
    };
    return std::ranges::any_of(child.references, has_tenant) ||
           std::ranges::any_of(parent.references,
                               [&](const ReferenceDescription& reference) {
                                   return has_tenant(reference) &&
                                          std::ranges::count(reference.members, MemberPath{child.collection->member}) >
                                              0;
                               }) ||
           std::ranges::any_of(child.children,
                               [&](const TableDescription& below) { return refers_to_tenants(model, below, child); });
}

void find_parents(const TableDescription& table, std::map<const TableDescription*, const TableDescription*>& parents) {
    for (const TableDescription& child : table.children) {
        parents[&child] = &table;
        find_parents(child, parents);
    }
}

/// A child's table that exists gets the tenant's column only if it cannot do without.
void plan_tenants(Model& model, const StoredSchema& stored) {
    for (TableDescription& root : model.roots()) {
        std::map<const TableDescription*, const TableDescription*> parents;
        find_parents(root, parents);
        pass_tenant_down(root, [&](const TableDescription& child, const std::string& column, std::size_t /*depth*/) {
            const TableDescription& parent = *parents.at(&child);
            const StoredTable* own = stored.find(child.name);
            const StoredTable* above = stored.find(parent.name);
            return own == nullptr || own->column(column) != nullptr || above == nullptr ||
                   !above->is_unique(names_at(parent, linked_columns(child, parent))) ||
                   refers_to_tenants(model, child, parent);
        });
    }
}

class TableChanges {
public:
    TableChanges(const Model& model, const StoredSchema& stored)
        : model_{model}, plan_{model}, stored_{stored}, schemas_{stored.schemas}, text_{stored.names} {}

    std::string write() {
        fix_stored_types();
        const InitialValues initial = stored_.tables.empty() ? InitialValues{} : initial_values(model_);
        std::vector<const TableDescription*> altered;
        for (const TableDescription* table : plan_.tables()) {
            const StoredTable* stored = stored_.find(table->name);
            if (!plan_.shapes(table) || (stored != nullptr && stored->is_view())) {
                continue;
            }
            if (stored == nullptr) {
                create(*table);
                continue;
            }
            const std::set<std::string> nullable = change_columns(plan_, *table, *stored, initial, text_);
            if (!plan_.is_read_only(*table)) {
                add_keys(*table, *stored, nullable);
                altered.push_back(table);
            }
        }
        // These come last, so that tables can refer to each other.
        for (const TableDescription* table : plan_.tables()) {
            const std::vector<Relation> relations = plan_.relations_from(*table);
            for (const Relation& relation : relations) {
                const bool is_link = table->collection && &relation == relations.data();
                if (!is_link || stored_.find(table->name) != nullptr || !is_ready_target(relation)) {
                    add_foreign_key(relation);
                }
            }
        }
        for (const TableDescription* table : altered) {
            add_reference_indexes(*table);
        }
        return text_.str();
    }

private:
    /// A new link must have the type that its parent's key really has, and a new tenant's column that of the others.
    void fix_stored_types() {
        std::vector<std::pair<const ColumnDescription*, std::string>> types;
        std::vector<const ColumnDescription*> new_tenants;
        std::string tenant_type;
        for (const TableDescription* table : plan_.tables()) {
            const StoredTable* stored = stored_.find(table->name);
            for (std::size_t index = 0; index < table->columns.size(); ++index) {
                const ColumnDescription& description = table->columns[index];
                const CatalogColumn* column = stored == nullptr ? nullptr : stored->column(description.name);
                if (column != nullptr && contains(table->key + table->link, index) &&
                    !is_widened(plan_, *table, index, *stored)) {
                    types.emplace_back(&description, column->declared_type);
                    tenant_type = index == table->tenant ? column->declared_type : tenant_type;
                } else if (column == nullptr && index == table->tenant && !table->collection &&
                           description.bindings.empty()) {
                    new_tenants.push_back(&description);
                }
            }
        }
        for (auto& [column, type] : types) {
            plan_.fix_type(*column, std::move(type));
        }
        for (const ColumnDescription* column : tenant_type.empty() ? decltype(new_tenants){} : new_tenants) {
            plan_.fix_type(*column, tenant_type);
        }
    }

    void create(const TableDescription& table) {
        if (!table.name.schema.empty() && schemas_.insert(table.name.schema).second) {
            text_.tables += fmt::format("CREATE SCHEMA IF NOT EXISTS {};\n\n", quote_identifier(table.name.schema));
        }
        text_.tables +=
            plan_.create_table(table, table.collection && is_ready_target(plan_.relations_from(table).front()));
        Names candidates;
        for (const OtherTable& other : stored_.others) {
            // Most of the columns of each are the other's.
            const auto shared =
                static_cast<std::size_t>(std::ranges::count_if(table.columns, [&](const ColumnDescription& column) {
                    return std::ranges::count(other.columns, column.name) > 0;
                }));
            if (4 * shared >= 3 * std::max(table.columns.size(), other.columns.size())) {
                candidates.push_back(other.name.str());
            }
        }
        if (!candidates.empty()) {
            text_.decide(
                fmt::format("whether {} is a new name for {}, which the model does not map. It is made as a "
                            "new table. If it is the same, rename the old table instead.",
                            table.name.str(), fmt::join(candidates, " or ")));
        }
    }

    void add_keys(const TableDescription& table, const StoredTable& stored, const std::set<std::string>& nullable) {
        const std::vector<Columns> keys = plan_.unique_keys(table);
        if (table.collection && !table.collection->single && keys.front().size() == table.columns.size() &&
            table.children.empty()) {
            return;  // a set of links needs no key, and may have equal rows
        }
        if (stored.kind == 'p') {
            return;  // its unique indexes need the partition columns, of which the model knows nothing
        }
        bool has_primary = std::ranges::any_of(stored.uniques, &CatalogUnique::primary);
        for (const Columns& key : keys) {
            const Names names = names_at(table, key);
            if (stored.is_unique(names)) {
                continue;
            }
            const bool is_primary = !has_primary && std::ranges::none_of(names, [&](const std::string& name) {
                return nullable.contains(name);
            });
            const std::string index = build_index(table, key, true, is_primary ? "pkey" : "key");
            if (is_primary && !index.empty()) {
                text_.keys +=
                    fmt::format("ALTER TABLE {} ADD PRIMARY KEY USING INDEX {};\n", quote_table(table.name), index);
                has_primary = true;
            }
        }
        if (table.tenant && !table.collection && !is_indexed(table, {*table.tenant})) {  // every query names it
            build_index(table, table.key, true, "key");
        }
    }

    bool is_ready_target(const Relation& relation) const {
        const StoredTable* target = stored_.find(relation.target->name);
        return target == nullptr || target->can_be_target(names_at(*relation.target, relation.target_columns));
    }

    /// One that leaves out the tenant counts, since a commit checks the rest.
    static const CatalogForeignKey* stored_key(const Relation& relation, const StoredTable& own,
                                               const StoredTable& target) {
        const auto found = std::ranges::find_if(own.foreign_keys, [&](const CatalogForeignKey& key) {
            for (std::size_t at = 0; at < relation.columns.size(); ++at) {
                const auto place = static_cast<std::size_t>(
                    std::ranges::find(key.columns, relation.table->columns[relation.columns[at]].name) -
                    key.columns.begin());
                const bool is_there =
                    place < key.columns.size() &&
                    key.target_columns[place] == relation.target->columns[relation.target_columns[at]].name;
                if (!is_there && (relation.columns[at] != relation.table->tenant || relation.columns.size() == 1)) {
                    return false;
                }
            }
            return key.target_lineage.front() == target.oid;
        });
        return found == own.foreign_keys.end() ? nullptr : &*found;
    }

    void add_foreign_key(const Relation& relation) {
        const TableDescription& table = *relation.table;
        const StoredTable* own = stored_.find(table.name);
        const StoredTable* target = stored_.find(relation.target->name);
        const std::string clause = plan_.foreign_key(relation);
        const std::string alter = "ALTER TABLE " + quote_table(table.name);
        // Subtypes that share a column can mean different things by it.
        const bool is_shared = std::ranges::any_of(
            relation.columns, [&](std::size_t index) { return table.columns[index].bindings.size() > 1; });
        if (clause.empty() || (own != nullptr && (own->is_view() || plan_.is_read_only(table) || is_shared))) {
            return;
        }
        if (const CatalogForeignKey* key =
                own != nullptr && target != nullptr ? stored_key(relation, *own, *target) : nullptr) {
            if (own->unvalidated.contains(key->name)) {
                text_.keys += fmt::format("{} VALIDATE CONSTRAINT {};\n", alter, quote_identifier(key->name));
            }
            return;
        }
        const bool is_ready = is_ready_target(relation);
        if (!is_ready) {
            if (target->kind != 'r' || target->inheritors == Inheritors::partitions ||
                plan_.is_read_only(*relation.target)) {
                return;  // no foreign key can point there
            }
            build_index(*relation.target, relation.target_columns, true, "key");
        }
        if (own == nullptr && is_ready) {
            text_.new_tables_keys += fmt::format("{} ADD {};\n", alter, clause);
        } else if (own != nullptr && own->kind == 'p') {
            text_.decide(
                fmt::format("when to add a foreign key to the partitioned table {}. Add it to each partition "
                            "with NOT VALID, validate it there, and then run: {} ADD {}",
                            table.name.str(), alter, clause));
        } else {
            text_.keys +=
                fmt::format("{0} ADD CONSTRAINT {1} {2} NOT VALID;\n{0} VALIDATE CONSTRAINT {1};\n", alter,
                            text_.new_name(table.name.table, names_at(table, relation.columns), "fkey"), clause);
        }
    }

    void add_reference_indexes(const TableDescription& table) {
        for (const Relation& relation : plan_.relations_from(table)) {
            const Columns own = without_tenant(table, relation.columns);
            if (is_indexed(table, relation.columns) || (!own.empty() && is_indexed(table, own))) {
                continue;
            }
            if (stored_.find(table.name)->kind == 'p') {
                text_.decide(
                    fmt::format("when to index the partitioned table {}. Index each partition with "
                                "CONCURRENTLY, and then run: CREATE INDEX ON {} ({})",
                                table.name.str(), quote_table(table.name), quoted_columns(table, relation.columns)));
            } else {
                build_index(table, relation.columns, false, "idx");
            }
        }
    }

    bool is_indexed(const TableDescription& table, const Columns& columns) {
        const Names names = names_at(table, columns);
        return std::ranges::any_of(indexes_of(table), [&](const StoredIndex& index) {
            return index.valid && index.columns.size() >= names.size() &&
                   std::is_permutation(names.begin(), names.end(), index.columns.begin());
        });
    }

    /// Those that the table will have. The ones that are still to be built have no name.
    std::vector<StoredIndex>& indexes_of(const TableDescription& table) {
        return indexes_.try_emplace(&table, stored_.find(table.name)->indexes).first->second;
    }

    /// Returns its name if it is a new one.
    std::string build_index(const TableDescription& table, const Columns& columns, bool unique,
                            std::string_view suffix) {
        const Names names = names_at(table, columns);
        for (StoredIndex& index : indexes_of(table)) {
            if (index.columns == names && index.unique == unique && (index.quoted.empty() || !index.valid)) {
                if (!index.valid) {  // what a failed build has left
                    text_.indexes += fmt::format("REINDEX INDEX CONCURRENTLY {};\n", index.quoted);
                }
                index = {"", names, unique, true};
                return {};
            }
        }
        indexes_of(table).push_back({"", names, unique, true});
        std::string name = text_.new_name(table.name.table, suffix == "pkey" ? Names{} : names, suffix);
        text_.indexes += fmt::format("CREATE {}INDEX CONCURRENTLY {} ON {} ({});\n", unique ? "UNIQUE " : "", name,
                                     quote_table(table.name), quoted_columns(table, columns));
        return name;
    }

    const Model& model_;
    TablePlan plan_;
    const StoredSchema& stored_;
    std::set<std::string> schemas_;
    MigrationText text_;
    std::map<const TableDescription*, std::vector<StoredIndex>> indexes_;
};

}  // namespace

std::string changes_sql(Model model, const StoredSchema& stored) {
    plan_tenants(model, stored);
    return TableChanges{model, stored}.write();
}

}  // namespace holdfast::detail
