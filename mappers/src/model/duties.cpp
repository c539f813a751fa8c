#include "model/duties.hpp"

#include "model/relations.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

std::vector<std::string> duties_of(const Table& root) {
    std::vector<std::string> duties;
    for (const Columns& scope : root.scopes) {
        duties.push_back(scope_duty(*root.description, scope));
    }
    if (const std::optional<std::size_t>& tenant = root.description->tenant) {
        duties.push_back(fmt::format("tenant ({})", root.columns[*tenant].quoted));
    }
    if (root.deletion) {
        duties.push_back(fmt::format("soft_delete ({})", root.columns[*root.deletion].quoted));
    }
    if (root.description->history) {
        duties.emplace_back("history");
    }
    for (const std::size_t column : root.description->reservable) {
        duties.push_back(fmt::format("reservable ({})", root.columns[column].quoted));
    }
    if (root.lock_owner) {
        duties.push_back(fmt::format("locked_by {} ({})", root.lock_owner->target->qualified,
                                     quoted_columns(*root.description, root.lock_owner->columns)));
    }
    return duties;
}

void check_scopes(const Table& root, Mismatches& mismatches) {
    if (!root.description->scopes.empty() && (root.read_only || root.is_view)) {
        mismatches.push_back(fmt::format("{}: only the entity that writes a table can have a scope", root.name));
    }
    for (const Columns& scope : root.scopes) {
        for (const std::size_t index : scope) {
            if (const Column& column = root.columns[index];
                column.role == Role::counter || column.role >= Role::position) {
                mismatches.push_back(
                    fmt::format("{}.{}: a counter, a version or a stamp cannot be a scope", root.name, column.name));
            }
        }
    }
}

void compare_duties(Table& root, const Catalog& catalog) {
    const std::vector<std::string> own = duties_of(root);
    for (const Table* table : root.family()) {
        const std::vector<std::string>& recorded = catalog.tables[table->index]->duties;
        const auto add_missing = [](std::vector<std::string>& found, const std::vector<std::string>& from,
                                    const std::vector<std::string>& in) {
            for (const std::string& duty : from) {
                if (std::ranges::count(in, duty) + std::ranges::count(found, duty) == 0) {
                    found.push_back(duty);
                }
            }
        };
        add_missing(root.unmet_duties, recorded, own);
        add_missing(root.unrecorded_duties, own, recorded);
    }
    // A guard that was installed before a scope was declared lets other writers pass only the table's gate.
    const std::optional<std::string>& guard = catalog.tables[root.index]->guard_code;
    root.scopes_hold = !root.scopes.empty() && std::ranges::all_of(root.scopes, [&](const Columns& scope) {
        const std::string duty = scope_duty(*root.description, scope);
        return std::ranges::count(root.unrecorded_duties, duty) == 0 &&
               (!guard || guard->find(duty) != std::string::npos);
    });
}

}  // namespace

std::string scope_duty(const TableDescription& root, const Columns& scope) {
    return fmt::format("scope ({})", quoted_columns(root, scope));
}

void resolve_duties(std::deque<Table>& tables, const Catalog& catalog, Mismatches& mismatches) {
    for (Table& root : tables) {
        if (root.parent == nullptr) {
            root.scopes = root.read_only || root.is_view ? std::vector<Columns>{} : scopes_of(*root.description);
            check_scopes(root, mismatches);
            if (mismatches.empty() && !root.read_only) {
                compare_duties(root, catalog);
            }
        }
    }
}

Statement record_duties(const Table& root) {
    std::vector<std::string> tables;
    for (const Table* table : root.family()) {
        tables.push_back(table->quoted);
    }
    return sql(
        "INSERT INTO holdfast.duties (relation, duty) SELECT * FROM unnest($1::regclass[]) r, unnest($2::text[]) d ON "
        "CONFLICT DO NOTHING",
        tables, root.unrecorded_duties);
}

void throw_unmet_duties(const Table& root) {
    throw UsageError{
        fmt::format("Cannot write to {}: other processes rely on every writer applying {}, and this mapping does not. "
                    "Deploy the mapping that does or, once no process has it, delete it from holdfast.duties.",
                    root.name, fmt::join(root.unmet_duties, " and ")),
        {.table = root.name}};
}

}  // namespace holdfast::detail
