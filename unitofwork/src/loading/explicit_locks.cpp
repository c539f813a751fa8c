#include "loading/explicit_locks.hpp"

#include "loading/loading.hpp"
#include "locks/locking.hpp"

#include "query/loads.hpp"
#include "query/visible_rows.hpp"
#include "tracking/tenants.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

const Table& table_of_target(const Schema& schema, const std::type_info& type) {
    const auto is_child = [&](const Table& table) {
        return table.parent != nullptr && !table.root->read_only && *table.description->type == type;
    };
    const std::deque<Table>& tables = schema.tables();
    const bool one_child =
        schema.find_root(type) == nullptr && std::count_if(tables.begin(), tables.end(), is_child) == 1;
    const Table& table = one_child ? *std::find_if(tables.begin(), tables.end(), is_child) : schema.root(type);
    if (table.read_only) {
        throw UsageError{fmt::format("Cannot lock {}: it is read-only. Lock what writes it.", table.name),
                         {.table = table.name}};
    }
    if (!table.root->lockable) {
        throw UsageError{
            fmt::format("Cannot lock {}: the server cannot lock the rows of this view. Lock a name instead.",
                        table.name),
            {.table = table.name}};
    }
    return table;
}

std::string root_key_of_child(Context& context, const Table& child, const std::string& key) {
    Predicate where;
    const std::vector<Value> parts = key_parts(child, key);
    for (std::size_t index = 0; index < parts.size(); ++index) {
        where.operands.push_back(
            {.test = Test::equal, .name = child.columns[child.identity[index]].name, .values = {*parts[index]}});
    }
    for (const Table* table = &child; table->parent != nullptr; table = table->parent) {
        where = {.test = Test::some_child, .name = table->qualified, .operands = {where}};
    }
    const Load load{*child.root,
                    QueryDescription{.where = among_visible_rows(*child.root, where, context.source.tenancy)}};
    const std::vector<LoadedRows> loaded = load.read(run_read(context.source, load.statement()));
    if (loaded.front().records.empty()) {
        throw_not_found(child, key);
    }
    return key_of(*child.root, loaded.front().records.front());
}

/// Throws `NotFound` unless every aggregate exists. The transaction then depends on the absence, as after a `read`.
void load_existing(Context& context, const std::vector<Entry*>& entries) {
    std::map<const Table*, std::vector<std::string>> keys;
    for (const Entry* entry : entries) {
        keys[entry->table].push_back(entry->key);
    }
    for (const auto& [table, of_table] : keys) {
        for (const Entry* entry : fetch_keys(context, *table, of_table, Use::none)) {
            if (entry->base() == nullptr) {
                throw_not_found(*table, entry->key);
            }
        }
    }
}

LockClaims claims_of(Context& context, const std::vector<LockTarget>& targets, const LockOptions& options,
                     std::vector<Entry*>& entries) {
    LockClaims claims;
    std::vector<LockMode> modes;
    for (const LockTarget& target : targets) {
        if (target.type == nullptr) {
            add_claim(claims, tenants_lock_name(context, to_value(target.name).value()),
                      {target.mode.value_or(options.mode), options.lease});
            continue;
        }
        const Table& table = table_of_target(*context.schema, *target.type);
        const std::optional<std::string> key = key_of(table, target.key.value(), context.source.tenancy);
        if (!key) {
            throw_not_found(table, key);
        }
        entries.push_back(
            &context.work.entry(*table.root, table.parent != nullptr ? root_key_of_child(context, table, *key) : *key));
        modes.push_back(target.mode.value_or(options.mode));
    }
    std::vector<Entry*> under_others = entries;
    std::erase_if(under_others, [](const Entry* entry) { return !entry->table->lock_owner; });
    load_existing(context, under_others);
    const Record unread;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const Entry& entry = *entries[index];
        const LockRow row = lock_row(*entry.table, entry.key, entry.base() != nullptr ? *entry.base() : unread);
        const auto lease =
            entry.table->description->lease ? entry.table->description->lease : row.table->description->lease;
        add_claim(claims, row.resource(),
                  {.mode = modes[index],
                   .lease = options.lease ? options.lease : lease,
                   .table = row.table,
                   .key = row.key,
                   .may_be_deleted = entry.table->lock_owner || entry.marked()});
    }
    return claims;
}

}  // namespace

void lock_targets(Context& context, const std::vector<LockTarget>& targets, const LockOptions& options) {
    std::vector<Entry*> entries;
    LockPolicy policy = context.core->options.locks;
    policy.wait = options.wait.value_or(policy.wait);
    for (LockClaims wanted = claims_of(context, targets, options, entries); !wanted.empty();) {
        if (!take_locks(context, wanted, {.policy = policy})) {
            load_existing(context, entries);
            throw NotFound{"Cannot lock an aggregate that has just been removed."};
        }
        if (std::none_of(entries.begin(), entries.end(), [](const Entry* entry) { return entry->table->lock_owner; })) {
            return;
        }
        // Until the grant, an aggregate could still move under another one's lock.
        entries.clear();
        LockClaims now = claims_of(context, targets, options, entries);
        std::erase_if(now, [&](const auto& claim) { return wanted.contains(claim.first); });
        wanted = std::move(now);
    }
}

std::string resource_of(Context& context, const LockTarget& target) {
    std::vector<Entry*> entries;
    return claims_of(context, {target}, {}, entries).begin()->first;
}

}  // namespace holdfast::detail
