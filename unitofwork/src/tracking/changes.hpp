#pragma once

#include "tracking/work.hpp"
#include "write/lessons.hpp"
#include "write/row_writes.hpp"

#include <optional>
#include <string>
#include <vector>

namespace holdfast::detail {

/// How much of an object must be set for it to show what a commit stored.
enum class Showing { generated_members, all_members, children_afresh };

/// One aggregate that is open for editing or has adjustments.
struct Change {
    Entry* entry;
    std::optional<Record> after;  ///< Empty if it is removed, or only adjusted.
    bool written = false;         ///< Adjustments aside.
    Showing showing = Showing::generated_members;
    Record marked{};  ///< The root's row, if soft deletion is to keep it.

    const Record* mine() const { return after ? &*after : nullptr; }
    bool stores_anything() const { return written || !entry->adjustments.empty(); }
    Written::Action action() const;

    /// As users see it, with the differences from the entry's base to `state`.
    PendingChange report(const Record* state) const;

    /// The record that is to become the loaded state; null if the user has no object for it.
    Record* committed_record();
};

/// How many gap-free numbers a commit takes from one series.
struct NumbersTaken {
    std::string series;
    std::size_t count = 0;
};

/// What a commit writes. It points into the `Work` that it was found in.
struct Changes {
    std::vector<Change> aggregates;  ///< In the order of their entries.
    std::vector<RowWrite> writes;
    std::vector<NumbersTaken> numbers;  ///< By name.
    Lessons lessons;

    bool stores_anything() const;
    std::vector<Written> written() const;
};

/// Compares the objects with their loaded state. Throws `UsageError` or `ValueError` for what cannot be stored.
Changes find_changes(Work& work);

/// Calls `visit` with each entry, and its change or else null.
template <class Visit>
void for_each_entry(const Work& work, const Changes& changes, const Visit& visit) {
    auto next = changes.aggregates.begin();
    for (const Entry& entry : work.entries) {
        visit(entry, next != changes.aggregates.end() && next->entry == &entry ? &*next++ : nullptr);
    }
}

}  // namespace holdfast::detail
