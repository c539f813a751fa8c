#include "commit/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

std::vector<RowWrite> writes_of(Change& change, const std::string& user) {
    const Entry& entry = *change.entry;
    const Table& table = *entry.table;
    const Record* before = entry.base ? &*entry.base : nullptr;
    Record* after = change.after ? &*change.after : nullptr;
    if (entry.use != Use::edit || (before == nullptr && after == nullptr)) {
        return {};
    }
    if (before != nullptr && !entry.replaced) {
        return writes_between(table, before, after, user, !entry.numberings.empty());
    }
    // A row that takes another's place counts on from its version, so that nobody mistakes it for that one.
    if (const std::optional<std::size_t> version = table.with_role(Role::version)) {
        after->values[*version] = before != nullptr ? before->values[*version] : entry.former_version;
    }
    std::vector<RowWrite> writes = writes_between(table, nullptr, after, user);
    for (RowWrite& removal :
         before != nullptr ? writes_between(table, before, nullptr, user) : std::vector<RowWrite>{}) {
        writes.push_back(std::move(removal));
    }
    return writes;
}

/// Each number is written as its distance below the last one that the commit takes.
void add_numberings(Changes& changes, const std::vector<std::pair<RowWrite*, const Numbering*>>& numbered) {
    for (const auto& [write, numbering] : numbered) {
        ++changes.numbers_taken[numbering->series];
    }
    std::map<std::string_view, std::pair<std::string, std::size_t>> left;
    for (const auto& [series, count] : changes.numbers_taken) {
        left.emplace(series,
                     std::pair{fmt::format("current_setting('{}')::int8 - ", series_setting(left.size())), count});
    }
    for (const auto& [write, numbering] : numbered) {
        auto& [last, count] = left.at(numbering->series);
        const std::size_t column = numbering->column;
        std::erase_if(write->assignments, [&](const Assignment& assignment) { return assignment.column == column; });
        write->assignments.push_back({column, last, true, true});
        write->after->values[column] = std::to_string(--count);
    }
}

}  // namespace

Changes find_changes(Work& work) {
    Changes changes;
    for (Entry& entry : work.entries) {
        if (entry.use == Use::edit || !entry.adjustments.empty()) {
            changes.aggregates.push_back({&entry, entry.edited()});
        }
    }
    changes.digest = content_digest(work, changes.aggregates);
    std::vector<std::pair<RowWrite*, const Numbering*>> numbered;
    for (Change& change : changes.aggregates) {
        const Entry& entry = *change.entry;
        const std::size_t root_write = changes.writes.size();
        for (RowWrite& write : writes_of(change, work.user)) {
            changes.writes.push_back(std::move(write));
            change.written = true;
        }
        for (const Numbering& numbering : entry.numberings) {
            numbered.emplace_back(&changes.writes[root_write], &numbering);
        }
        change.adjusted = !entry.adjustments.empty();
        if (change.written || change.adjusted) {
            const Written::Action action = !change.written                 ? Written::Action::changed
                                           : !entry.present                ? Written::Action::removed
                                           : !entry.base || entry.replaced ? Written::Action::added
                                                                           : Written::Action::changed;
            changes.written.push_back({action, entry.table->name, entry.key});
        }
    }
    add_numberings(changes, numbered);
    return changes;
}

std::string series_setting(std::size_t index) {
    return fmt::format("holdfast.series_{}", index);
}

}  // namespace holdfast::detail
