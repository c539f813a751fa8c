#include "schema.hpp"

#include "model/columns.hpp"
#include "model/constraints.hpp"
#include "model/relations.hpp"

#include <fmt/format.h>
#include <boost/core/demangle.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace holdfast::detail {
namespace {

std::string type_name(const std::type_info& type) {
    return boost::core::demangle(type.name());
}

void add_tables(std::deque<Table>& tables, const TableDescription& description, Table* parent) {
    Table& table = tables.emplace_back();
    table.description = &description;
    table.index = tables.size() - 1;
    table.name = description.name.str();
    table.parent = parent;
    table.root = parent != nullptr ? parent->root : &table;
    if (parent != nullptr) {
        parent->children.push_back(&table);
    }
    for (const TableDescription& child : description.children) {
        add_tables(tables, child, &table);
    }
}

bool is_view(const CatalogTable& table) {
    return table.kind == 'v' || table.kind == 'm';
}

bool is_unique(const Table& table, const CatalogTable& catalog, const Columns& columns) {
    return std::any_of(catalog.uniques.begin(), catalog.uniques.end(), [&](const CatalogUnique& unique) {
        const std::optional<Columns> indexed = mapped_columns(table, unique.columns);
        return indexed && without(*indexed, columns).empty();
    });
}

void resolve_keys(Table& table, const CatalogTable& catalog, Mismatches& mismatches) {
    const TableDescription& description = *table.description;
    const bool single = description.collection && description.collection->single;
    table.identity = !description.key.empty() && is_unique(table, catalog, description.key)
                         ? description.key
                         : table.link() + without(description.key, table.link());
    if (description.key.empty() && !single) {
        mismatches.push_back(fmt::format("{}: no key is mapped", table.name));
    } else if (!table.root->read_only && !is_unique(table, catalog, table.identity)) {
        mismatches.push_back(fmt::format("{}: no primary key or unique index makes the mapped key unique", table.name));
    }
    if (table.parent == nullptr) {
        return;
    }
    const Table& parent = *table.parent;
    table.parent_columns = linked_columns(description, *parent.description);
    if (!parent.identity.empty() && (table.link().size() != table.parent_columns.size() ||
                                     !without(parent.identity, table.parent_columns).empty())) {
        mismatches.push_back(fmt::format("{}: it is linked by {} columns, but it takes {} to tell the rows of {} apart",
                                         table.name, table.link().size(), parent.identity.size(), parent.name));
    }
    if (is_view(catalog) && !table.root->read_only) {
        mismatches.push_back(fmt::format("{}: a view can only be the child of a read-only entity", table.name));
    }
}

void resolve_references(Table& table, const Model& model, const Schema& schema, Mismatches& mismatches) {
    for (const ReferenceDescription& description : table.description->references) {
        const std::optional<Relation> relation = find_reference(model, *table.description, description);
        if (!relation) {
            mismatches.push_back(fmt::format(
                "{}: its reference needs {} mapped as an entity, and a mapped member for each column of its key",
                table.name, type_name(*description.target)));
            continue;
        }
        const Table* holder = &*std::ranges::find(schema.tables(), relation->table, &Table::description);
        const Table* target = &schema.root(*description.target);
        const Reference& reference =
            table.references.emplace_back(Reference{holder, relation->columns, target, description.members});
        if (!description.locks) {
            continue;
        }
        const auto& further = target->description->references;
        if (table.lock_owner || holder != &table || target->read_only ||
            std::any_of(further.begin(), further.end(), [](const ReferenceDescription& next) { return next.locks; })) {
            mismatches.push_back(fmt::format(
                "{}: it can be locked by one entity only, which is writable and has a lock of its own", table.name));
        }
        table.lock_owner = reference;
    }
}

/// Writers of a table take the gate of its root, so a read-only entity needs those of all the tables under it.
void resolve_gates(std::deque<Table>& tables, const Catalog& catalog, Mismatches& mismatches) {
    std::map<std::string, const Table*> writers;
    for (const Table& table : tables) {
        if (!table.quoted.empty() && !table.root->read_only && !writers.emplace(table.quoted, table.root).second) {
            mismatches.push_back(
                fmt::format("{}: it is mapped twice, and one of the two must be read_only()", table.name));
        }
    }
    std::map<const Table*, std::set<Gate>> gates;
    for (std::size_t index = 0; index < tables.size(); ++index) {
        if (!catalog.tables[index]) {
            continue;
        }
        const Table& root = *tables[index].root;
        for (const CatalogSource& source : catalog.tables[index]->sources) {
            const Gate own{quote_table(source.name), source.oid};
            const auto writer = writers.find(own.table);
            gates[&root].insert(writer != writers.end() ? writer->second->gate : own);
        }
    }
    for (Table& table : tables) {
        table.gates.assign(gates[&table].begin(), gates[&table].end());
    }
}

}  // namespace

std::vector<TableName> Schema::table_names(const Model& model) {
    std::deque<Table> tables;
    for (const TableDescription& root : model.roots()) {
        add_tables(tables, root, nullptr);
    }
    std::vector<TableName> names;
    names.reserve(tables.size());
    for (const Table& table : tables) {
        names.push_back(table.description->name);
    }
    return names;
}

Schema::Schema(Model model, const Catalog& catalog) : model_{std::move(model)} {
    Mismatches mismatches;
    for (const TableDescription& root : model_.roots()) {
        const std::size_t index = tables_.size();
        add_tables(tables_, root, nullptr);
        if (!roots_.emplace(*root.type, &tables_[index]).second) {
            mismatches.push_back(
                fmt::format("{}: the type {} is already mapped", root.name.str(), type_name(*root.type)));
        }
    }
    for (std::size_t index = 0; index < tables_.size(); ++index) {
        Table& table = tables_[index];
        const std::optional<CatalogTable>& stored = catalog.tables[index];
        if (!stored) {
            mismatches.push_back(fmt::format("{}: there is no such table or view (letter case matters)", table.name));
            continue;
        }
        table.qualified = stored->name.str();
        table.quoted = quote_table(stored->name);
        table.gate = {table.quoted, stored->oid};
        table.mark = stored->mark;
        table.has_triggers = stored->has_triggers;
        table.plain = stored->kind == 'r' && !stored->has_triggers && !stored->has_rules && !stored->row_security &&
                      !stored->has_inheritors;
        table.read_only = table.description->read_only || is_view(*stored);
        resolve_columns(table, *stored, mismatches);
        resolve_keys(table, *stored, mismatches);
        if (table.read_only && table.description->locking != Locking::optimistic) {
            mismatches.push_back(fmt::format("{}: a read-only entity cannot be locked", table.name));
        }
    }
    for (Table& table : tables_) {
        if (!table.quoted.empty()) {
            resolve_references(table, model_, *this, mismatches);
        }
    }
    resolve_gates(tables_, catalog, mismatches);
    if (!mismatches.empty()) {
        throw UsageError{
            fmt::format("The model does not fit the database. Correct the mapping or migrate the schema:\n  {}",
                        fmt::join(mismatches, "\n  "))};
    }
    resolve_constraints(tables_, catalog);
}

const Table* Schema::find_root(const std::type_info& type) const {
    const auto found = roots_.find(type);
    return found == roots_.end() ? nullptr : found->second;
}

const Table& Schema::root(const std::type_info& type) const {
    if (const Table* table = find_root(type)) {
        return *table;
    }
    throw UsageError{
        fmt::format("Cannot use {} as an entity: the model has no entity<{}>(). A child is reached through its root.",
                    type_name(type), type_name(type))};
}

}  // namespace holdfast::detail
