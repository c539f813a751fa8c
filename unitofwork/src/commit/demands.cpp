#include "commit/demands.hpp"

#include <algorithm>

namespace holdfast::detail {
namespace {

void add_row(Demands::RowsByTable& rows, const Table& table, const Record& row) {
    rows.try_emplace(table.index, &table, 0).first->second.second.push_back(&row);
}

RowLock lock_for(const Entry& entry, const Change* change, const Lessons& lessons) {
    const Table& table = *entry.table;
    const bool stores = change != nullptr && change->stores_anything();
    if (stores ? lessons.unlockable.contains(&table) : table.is_view || table.locks_refused) {
        return RowLock::none;
    }
    if (entry.state() == Entry::State::removed || entry.state() == Entry::State::replaced) {
        return RowLock::remove;
    }
    return stores ? RowLock::write : RowLock::share;
}

}  // namespace

Demands::Demands(const Work& work, const Changes& changes, const std::vector<LockRow>& written_locks) {
    for_each_entry(work, changes,
                   [&](const Entry& entry, const Change* change) { add(entry, change, changes.lessons); });
    for (const LockRow& row : written_locks) {
        if (!locks_surely(row)) {
            unheld.push_back(row.resource());
        }
    }
    for (const auto& [signature, query] : work.queries) {
        gates.close(*query.table);
    }
}

bool Demands::locks_surely(const LockRow& row) {
    const Table& table = *row.table;
    if (table.locks_refused) {
        const auto found = rows.find({table.qualified, row.key, table.index});
        return found != rows.end() && found->second.lock >= RowLock::write;
    }
    // A policy makes the lock pass the row by, which only a check of the row would notice.
    return lock(table, row.key, RowLock::write, nullptr).must_exist || !table.may_hide_from_locks();
}

void Demands::add(const Entry& entry, const Change* change, const Lessons& lessons) {
    const Table& table = *entry.table;
    Reliance reliance = entry.reliance(change != nullptr ? change->mine() : nullptr);
    outdated_etag = outdated_etag || reliance.outdated != nullptr;
    if (change != nullptr && change->stores_anything()) {
        gates.pass(table);
    }
    if (reliance.absence) {
        gates.close(table);
        add_row(missing, table, key_records_.emplace_back(key_record(table, entry.key)));
    }
    if (reliance.presence) {
        RowDemand& row = lock(table, entry.key, lock_for(entry, change, lessons), reliance.base);
        row.must_exist = true;
        row.compared = std::move(reliance.columns);
        // A view's row may also show other rows than the one that is locked.
        if (row.lock == RowLock::none || table.is_view) {
            gates.close(table);
        }
    }
    if (reliance.children) {
        add_row(with_children, table, *reliance.base);
    }
}

RowDemand& Demands::lock(const Table& table, const std::string& key, RowLock lock, const Record* base) {
    RowDemand& row = rows.try_emplace({table.qualified, key, table.index}, RowDemand{&table, base}).first->second;
    if (row.record == nullptr) {
        row.record = &key_records_.emplace_back(key_record(table, key));
    }
    row.lock = table.lockable ? std::max(row.lock, lock) : RowLock::none;
    return row;
}

}  // namespace holdfast::detail
