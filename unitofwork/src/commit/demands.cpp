#include "commit/demands.hpp"

#include <algorithm>

namespace holdfast::detail {
namespace {

void add_row(Demands::RowsByTable& rows, const Table& table, const Record& row) {
    rows.try_emplace(table.index, &table, 0).first->second.second.push_back(&row);
}

RowLock lock_for(const Entry& entry, const Change* change) {
    const bool stores = change != nullptr && change->stores_anything();
    if (entry.table->is_view && !stores) {
        return RowLock::none;
    }
    if (entry.state() == Entry::State::removed || entry.state() == Entry::State::replaced) {
        return RowLock::remove;
    }
    return stores ? RowLock::write : RowLock::share;
}

}  // namespace

Demands::Demands(const Work& work, const Changes& changes, const std::vector<LockRow>& written_locks) {
    for_each_entry(work, changes, [&](const Entry& entry, const Change* change) { add(entry, change); });
    for (const LockRow& row : written_locks) {
        lock(*row.table, row.key, RowLock::write, nullptr);
    }
    for (const auto& [signature, query] : work.queries) {
        gates.close(*query.table);
    }
}

void Demands::add(const Entry& entry, const Change* change) {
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
        RowDemand& row = lock(table, entry.key, lock_for(entry, change), reliance.base);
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
