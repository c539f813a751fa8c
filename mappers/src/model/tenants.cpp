#include "model/tenants.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

void list_family(const TableDescription& table, std::vector<const TableDescription*>& all) {
    all.push_back(&table);
    for (const TableDescription& child : table.children) {
        list_family(child, all);
    }
}

void check_tenant_of_reference(const Reference& reference, Mismatches& mismatches) {
    const std::optional<std::size_t>& own = reference.table->description->tenant;
    if (reference.target->description->tenant && own != reference.columns.front()) {
        mismatches.push_back(fmt::format("{}: it refers to {}, so the tenant's column must be its own tenant's",
                                         reference.table->name, reference.target->name));
    }
}

}  // namespace

void set_tenant(TableDescription& table, std::string_view column) {
    table.tenant = Describer{table}.column(column, Role::data);
    Columns& led = table.collection ? table.link : table.key;
    led = with_tenant(table, led);
}

void pass_tenant_down(TableDescription& parent, const HasColumn& has, std::size_t depth) {
    for (TableDescription& child : parent.children) {
        if (parent.tenant && !child.tenant && parent.key == Columns{*parent.tenant} && !parent.collection &&
            !child.link.empty()) {
            child.tenant = child.link.front();  // the parent is the tenant itself
        } else if (parent.tenant && !child.tenant) {
            const std::string& name = parent.columns[*parent.tenant].name;
            if (std::ranges::count(child.columns, name, &ColumnDescription::name) > 0 || has(child, name, depth)) {
                set_tenant(child, name);
            }
        }
        if (child.key.size() > 1) {
            child.key = without_tenant(child, child.key);
        }
        pass_tenant_down(child, has, depth + 1);
    }
}

void pass_tenants_down(Model& model, const Catalog& catalog) {
    std::vector<const TableDescription*> all;
    for (const TableDescription& root : model.roots()) {
        list_family(root, all);
    }
    const auto has = [&](const TableDescription& child, const std::string& column, std::size_t) {
        const auto& stored = catalog.tables[static_cast<std::size_t>(std::ranges::find(all, &child) - all.begin())];
        return stored && std::ranges::count(stored->columns, column, &CatalogColumn::name) > 0;
    };
    for (TableDescription& root : model.roots()) {
        pass_tenant_down(root, has);
    }
}

Columns with_tenant(const TableDescription& table, const Columns& columns) {
    return table.tenant ? Columns{*table.tenant} + without_tenant(table, columns) : columns;
}

Columns without_tenant(const TableDescription& table, Columns columns) {
    std::erase(columns, table.tenant);
    return columns;
}

void check_tenants(const std::deque<Table>& tables, Mismatches& mismatches) {
    for (const Table& table : tables) {
        if (table.description->tenant && table.parent != nullptr && !table.parent->description->tenant) {
            mismatches.push_back(
                fmt::format("{}: it has a tenant, but its parent {} has none", table.name, table.parent->name));
        }
        const auto has_tenant_there = [&](const Table& other) {
            return other.quoted == table.quoted && other.root->description->tenant;
        };
        if (!table.quoted.empty() && !table.root->description->tenant &&
            std::ranges::any_of(tables, has_tenant_there)) {
            mismatches.push_back(fmt::format("{}: one of its mappings has a tenant, so all need it", table.name));
        }
        for (const Reference& reference : table.references) {
            check_tenant_of_reference(reference, mismatches);
        }
    }
}

}  // namespace holdfast::detail
