#include "loading/loading.hpp"

#include "locks/locking.hpp"

#include "query/loads.hpp"
#include "query/queries.hpp"

#include <fmt/core.h>

#include <unordered_set>

namespace holdfast::detail {
namespace {

/// Which locks a load needs can depend on what it finds, and a lock's holder must see what was stored when it was
/// granted. So this loads, locks what that shows and loads again, until nothing is left to lock.
std::vector<LoadedRows> load_under_locks(Context& context, const Load& load, Use use, LockClaims wanted) {
    constexpr int most_rounds = 8;
    for (int round = 0; round < most_rounds; ++round) {
        const std::optional<std::vector<Result>> locked =
            wanted.empty() ? std::nullopt : take_locks(context, wanted, {.then = {load.statement()}});
        std::vector<LoadedRows> loaded =
            load.read(locked ? locked->front() : run_read(context.source, load.statement()));
        wanted.clear();
        for (const LoadedRows& rows : loaded) {
            for (const Record& row :
                 rows.table->description->locking != Locking::optimistic ? rows.records : children_of(nullptr, 0)) {
                claim_for_use(context.work, *rows.table, key_of(*rows.table, row), row,
                              &rows == &loaded.front() ? use : Use::read, wanted);
            }
        }
        if (wanted.empty()) {
            return loaded;
        }
    }
    throw NotFound{fmt::format("Cannot lock {}: the row does not exist, or what is to be locked keeps changing.",
                               wanted.begin()->first)};
}

/// Whether the entry can serve without a load. One that only came along with another is as good as a fresh load,
/// unless it is older than a lock.
bool is_usable(const Context& context, const Entry& entry, Use use) {
    if (entry.use() != Use::none || entry.missed()) {
        return true;
    }
    if (entry.base() == nullptr || entry.loaded_after_grants() != context.grants) {
        return false;
    }
    LockClaims wanted;
    claim_for_use(context.work, entry, use, wanted);
    return wanted.empty();
}

Entry& admit(Context& context, const Table& table, Record row) {
    Entry& entry = context.work.entry(table, key_of(table, row));
    context.schema->cache().keep(context.source, table, entry.key, row);
    entry.came_along(std::move(row), context.grants);
    return entry;
}

std::vector<Entry*> admit_all(Context& context, std::vector<LoadedRows> loaded) {
    std::vector<Entry*> asked_for;
    for (LoadedRows& rows : loaded) {
        for (Record& row : rows.records) {
            Entry& entry = admit(context, *rows.table, std::move(row));
            if (&rows == &loaded.front()) {
                asked_for.push_back(&entry);
            }
        }
    }
    return asked_for;
}

std::optional<Columns> named_columns(const Table& table, const LoadOptions& options) {
    if (!options.dependencies) {
        return std::nullopt;
    }
    Columns columns;
    for (const MemberPath& member : *options.dependencies) {
        columns.push_back(table.require(member));
    }
    return columns;
}

/// For aggregates that the user already has: they keep their loaded state, which the commit checks.
void lock_known(Context& context, const std::vector<Entry*>& entries, Use use) {
    LockClaims wanted;
    for (const Entry* entry : entries) {
        if (entry->present()) {
            claim_for_use(context.work, *entry, use, wanted);
        }
    }
    if (!wanted.empty()) {
        context.require_open();
        take_locks(context, wanted, {.rows_must_exist = false});
    }
}

void load_keys(Context& context, const Table& table, const std::vector<std::string>& keys, Use use,
               const LoadOptions& options) {
    context.require_open();
    LockClaims wanted;
    for (const std::string& key : table.lock_owner ? std::vector<std::string>{} : keys) {
        if (const Entry& entry = context.work.entry(table, key); entry.use() == Use::none) {
            claim_for_use(context.work, table, key, {}, use, wanted);
        }
    }
    const std::unordered_set<std::string_view> asked{keys.begin(), keys.end()};
    std::unordered_set<const Entry*> found;
    for (const Entry* entry :
         admit_all(context, load_under_locks(context, Load{table, keys, options.references}, use, std::move(wanted)))) {
        if (!asked.contains(entry->key)) {
            throw UsageError{
                fmt::format("Cannot look up {} by that key: the row is stored as {}. Spell the key the same way.",
                            table.name, entry->key),
                {.table = table.name, .key = entry->key}};
        }
        found.insert(entry);
    }
    for (const std::string& key : keys) {
        if (Entry& entry = context.work.entry(table, key); !found.contains(&entry)) {
            entry.found_missing();
        }
    }
}

}  // namespace

std::vector<Entry*> fetch_keys(Context& context, const Table& table, std::span<const std::string> keys, Use use,
                               const LoadOptions& options) {
    const std::optional<Columns> named = named_columns(table, options);
    const bool follows = !options.references.empty() && context.phase == Phase::open;
    std::vector<Entry*> entries;
    std::vector<std::string> to_load;
    std::unordered_set<const Entry*> met;
    for (const std::string& key : keys) {
        Entry& entry = *entries.emplace_back(&context.work.entry(table, key));
        if (std::optional<Record> cached = entry.state() != Entry::State::unseen
                                               ? std::nullopt
                                               : context.schema->cache().find(context.source, table, key)) {
            entry.came_along(std::move(*cached), context.grants);
        }
        if ((!is_usable(context, entry, use) || (follows && entry.base() != nullptr)) && met.insert(&entry).second) {
            to_load.push_back(key);
        }
    }
    lock_known(context, entries, use);
    if (!to_load.empty()) {
        load_keys(context, table, to_load, use, options);
    }
    for (Entry* entry : entries) {
        entry->hand_out(use, named);
    }
    return entries;
}

std::vector<Entry*> fetch_query(Context& context, const Table& table, QueryDescription bound, Use use,
                                const LoadOptions& options) {
    const std::optional<Columns> named = named_columns(table, options);
    std::vector<Entry*> entries =
        admit_all(context, load_under_locks(context, Load{table, bound, options.references}, use, {}));
    TrackedQuery tracked{&table, std::move(bound), {}};
    for (Entry* entry : entries) {
        tracked.answer.emplace_back(entry->key);
        entry->hand_out(use, named);
    }
    context.work.track(std::move(tracked));
    std::erase_if(entries, [](const Entry* entry) { return !entry->present(); });
    return entries;
}

Value fetch_value(Context& context, const Table& table, QueryDescription bound) {
    auto value = run_read(context.source, select_answer(table, bound)).get<Value>();
    context.work.track({&table, std::move(bound), {value}});
    return value;
}

}  // namespace holdfast::detail
