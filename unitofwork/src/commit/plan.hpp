#pragma once

#include "tracking/work.hpp"

#include "write/writes.hpp"

#include <chrono>
#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace holdfast::detail {

/// One aggregate that is open for editing or has adjustments.
struct Change {
    Entry* entry;
    std::optional<Record> after;  ///< Empty if it is removed, or only adjusted.
    bool written = false;         ///< Adjustments aside.
    bool adjusted = false;
    bool children_differ = false;  ///< As stored, from those of the object.
};

/// What a commit writes. It points into the `Work` that it was found in.
struct Changes {
    std::deque<Change> aggregates;
    std::deque<RowWrite> writes;
    std::map<std::string, std::size_t> numbers_taken;  ///< By series.
    std::string digest;
    std::vector<Written> written;
};

/// Compares the objects with their loaded state. Throws `UsageError` or `ValueError` for what cannot be stored.
Changes find_changes(Work& work);

/// Of the state that the work leads to, less drawn keys and stamps, so that a double click gives the same twice.
std::string content_digest(const Work& work, const std::deque<Change>& aggregates);

/// What a statement of a plan is for, which says what its failure means.
enum class Purpose { receipt, freshness, own_locks, others_locks, write, adjustment, bounds, other };

struct Plan {
    struct Step {
        Purpose purpose;
        std::size_t index = 0;  ///< Into `writes` or `adjustments`.
    };

    std::vector<Statement> statements;
    std::vector<Step> steps;  ///< One for each statement.
    std::vector<WriteStep> writes;
    std::vector<std::pair<Change*, const Adjustment*>> adjustments;
    std::vector<std::string> own_locks;
    std::vector<std::string> written_resources;
};

struct PlanOptions {
    std::optional<std::chrono::seconds> receipt_lifetime{};  ///< Empty for no receipt.
    std::string draft_writer{};                              ///< Of a suspend that may or may not have been stored.
};

/// The commit as one batch for READ COMMITTED. A pure function: it needs no database.
Plan plan_commit(const Work& work, Changes& changes, const PlanOptions& options);

/// The same checks, with nothing written or locked, for one REPEATABLE READ snapshot.
Plan plan_validation(const Work& work, Changes& changes, const PlanOptions& options);

/// The setting through which a commit passes the last number taken of its `index`th series to its writes.
std::string series_setting(std::size_t index);

}  // namespace holdfast::detail
