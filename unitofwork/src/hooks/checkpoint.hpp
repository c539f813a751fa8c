#pragma once

#include "tracking/changes.hpp"
#include "tracking/context.hpp"

#include <set>

namespace holdfast::detail {

/// The state of a transaction's work at one moment, to go back to. Offline locks are no part of it.
class Checkpoint {
public:
    /// Throws `UsageError` or `ValueError` for an object that has no record. Of the actions that are to follow the
    /// commit, it keeps those that came after `earlier`.
    explicit Checkpoint(const Context& context, const Checkpoint* earlier = nullptr);

    /// The content as it is recorded here. The work must not have changed since.
    std::string digest(Work& work) const;

    /// Undoes all that was done since.
    void roll_back(Context& context) const;

    /// After a roll back to `earlier`: brings back the aggregates and the actions, as the end of a commit needs them.
    void roll_forward(Context& context) const;

private:
    struct Saved {
        Entry entry;
        std::optional<Record> edited;
    };

    void restore_entries(Context& context) const;

    std::deque<Saved> entries_;
    std::set<const TrackedQuery*> queries_;
    std::size_t statements_;
    std::size_t drawn_;
    std::size_t during_commit_;
    std::size_t after_commit_;
    PendingMessages messages_;
    std::string note_;
    std::vector<std::function<void()>> later_actions_;
};

}  // namespace holdfast::detail
