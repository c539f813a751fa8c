#pragma once

// Bringing memory in line with a confirmed commit.

#include "commit/plan.hpp"

#include "query/loads.hpp"

#include <span>
#include <vector>

namespace holdfast::detail {

/// Takes what the plan's writes and adjustments returned into the changes' records.
void read_back(const Plan& plan, const std::vector<Result>& results);

/// Loads written aggregates again, for when the writes' own results do not tell all that was stored.
class Reload {
public:
    enum Which { all, where_triggers_ran };

    Reload(Changes& changes, Which which);

    std::vector<Statement> statements() const;

    /// Takes the results of `statements()` into the changes' records.
    void apply(std::span<const Result> results) const;

private:
    struct Group {
        const Table* table;
        std::vector<Change*> changes;
    };

    std::vector<Group> groups_;
    std::vector<Load> loads_;
};

/// Makes the changes' records the loaded state, and has the objects show them.
void show_committed_state(Changes& changes);

}  // namespace holdfast::detail
