#include "tracking/work.hpp"

#include <holdfast/orm/detail/digest.hpp>
#include "query/queries.hpp"
#include "rows/objects.hpp"
#include "sql/tuples.hpp"

#include <algorithm>

namespace holdfast::detail {
namespace {

std::string short_digest(const std::vector<std::string>& parts) {
    return sha256(*to_value(parts)).substr(0, 32);
}

}  // namespace

Columns Entry::compared(const Record* mine) const {
    Columns columns = without(all_columns(*table), table->identity);
    if (!whole) {
        std::erase_if(columns, [&](std::size_t column) {
            const bool changed = mine != nullptr && mine->values[column] != base->values[column];
            return !contains(named, column) &&
                   (use != Use::edit || (table->columns[column].role == Role::counter && !changed));
        });
    }
    return columns;
}

std::optional<Record> Entry::edited() const {
    if (!present || use != Use::edit) {
        return std::nullopt;
    }
    Record record = extract(*table, object.get(), base && !replaced ? &*base : nullptr);
    if ((!base || replaced) && key_of(*table, record) != key) {
        throw_key_changed(*table, key);
    }
    return record;
}

std::pair<const Table*, std::string> Entry::lock_row(const Record& row) const {
    if (const std::optional<Reference>& owner = table->lock_owner) {
        if (std::optional<std::string> owner_key =
                key_in(row.values, owner->columns, *owner->target, owner->target->identity)) {
            return {owner->target, std::move(*owner_key)};
        }
    }
    return {table, key};
}

Entry& Work::entry(const Table& table, const std::string& key) {
    if (Entry* found = find(table, key)) {
        return *found;
    }
    Entry& added = entries.emplace_back(Entry{&table, key});
    by_key_[&table].emplace(added.key, &added);
    return added;
}

Entry* Work::find(const Table& table, const std::string& key) const {
    const auto of_table = by_key_.find(&table);
    if (of_table == by_key_.end()) {
        return nullptr;
    }
    const auto found = of_table->second.find(key);
    return found == of_table->second.end() ? nullptr : found->second;
}

void Work::track(TrackedQuery query) {
    Statement statement;
    std::string signature = query.query.yield.function == Function::rows
                                ? select_sql(statement, *query.table, query.query, "")
                                : yield_sql(statement, *query.table, query.query);
    signature += *to_value(statement.parameters);
    const auto [first, last] = queries.equal_range(signature);
    if (std::none_of(first, last, [&](const auto& earlier) { return earlier.second.answer == query.answer; })) {
        queries.emplace(std::move(signature), std::move(query));
    }
}

void Work::set_object(Entry& entry, Object object) {
    if (entry.object) {
        replaced_objects_.push_back(std::move(entry.object));
    }
    entry.object = std::move(object);
}

std::string owner_of_draft(const std::string& draft_id) {
    return short_digest({draft_id});
}

std::string receipt_id_for(const std::string& user, const std::string& idempotency_key) {
    return short_digest({user, idempotency_key});
}

std::string resource_name(const Table& table, const std::string& key) {
    return table.qualified + '/' + key;
}

Value version_of(const Table& table, const Record& record) {
    const std::optional<std::size_t> column = table.with_role(Role::version);
    return column ? respell(table.columns[*column], record.values[*column]) : std::nullopt;
}

}  // namespace holdfast::detail
