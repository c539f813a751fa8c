#include <holdfast/unitofwork/database.hpp>

#include "tracking/context.hpp"

#include <holdfast/offline_locks/detail/protocol.hpp>
#include <holdfast/orm/detail/digest.hpp>
#include <holdfast/orm/detail/refusal.hpp>
#include "rows/objects.hpp"
#include "sql/checks.hpp"
#include "write/copy.hpp"

#include <fmt/core.h>

#include <set>

namespace holdfast::detail {
namespace {

/// New rows that come under another aggregate's lock must respect it, as they do in a commit.
void require_owners_free(SystemTransaction& transaction, const Reference& owner, const std::deque<Record>& records,
                         const std::string& user) {
    const Table& table = *owner.target;
    std::set<std::string> keys;
    for (const Record& record : records) {
        if (std::optional<std::string> key = key_in(record.values, owner.columns, table, table.identity)) {
            keys.insert(std::move(*key));
        }
    }
    std::deque<Record> key_records;
    std::vector<const Record*> rows;
    std::vector<std::string> resources;
    for (const std::string& key : keys) {
        rows.push_back(&key_records.emplace_back(key_record(table, key)));
        resources.push_back(resource_name(table, key));
    }
    const LockOwner importer{random_id(), user};
    Batch batch{.statements = hold_rows(table, rows, RowLock::write), .keeps_session = true};
    batch.statements.push_back(locks::require_free(importer.id, resources));
    Outcome outcome = transaction.attempt(batch);
    while (outcome.failure && is_refusal(*outcome.failure)) {
        locks::throw_if_held(transaction, importer, resources);
        outcome = transaction.attempt(batch);
    }
    std::move(outcome).results_or_throw();
}

void import_chunk(SystemTransaction& transaction, const Schema& schema, const Table& table,
                  const std::vector<void*>& objects, const std::string& user) {
    std::vector<RootObject> roots;
    roots.reserve(objects.size());
    for (void* object : objects) {
        roots.push_back({&table, object});
    }
    schema.keys().fill(roots, transaction);
    std::deque<Record> records;
    std::vector<RowWrite> inserts;
    for (const void* object : objects) {
        append(inserts, writes_between(table, nullptr, &records.emplace_back(extract(table, object, nullptr)), user));
    }
    if (table.lock_owner) {
        require_owners_free(transaction, *table.lock_owner, records, user);
    }
    copy_rows(transaction, table, inserts);
}

}  // namespace
}  // namespace holdfast::detail

namespace holdfast {

std::size_t Database::import(const std::type_info& type, const std::string& user, const Settings& settings,
                             const std::function<std::vector<void*>(std::size_t)>& next_chunk) const {
    constexpr std::size_t chunk_size = 10'000;
    const detail::Table& table = core_->schema->root(type);
    if (table.read_only) {
        throw UsageError{fmt::format("Cannot import into {}: it is read-only.", table.name), {.table = table.name}};
    }
    SystemTransaction transaction{pool(), {.settings = settings}};
    transaction.execute(detail::take_gates({{table.quoted, detail::Gate::shared}}));
    std::size_t count = 0;
    for (std::vector<void*> objects = next_chunk(chunk_size); !objects.empty(); objects = next_chunk(chunk_size)) {
        detail::import_chunk(transaction, *core_->schema, table, objects, user);
        count += objects.size();
    }
    transaction.commit();
    return count;
}

}  // namespace holdfast
