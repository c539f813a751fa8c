#pragma once

#include "history.hpp"

#include <string>
#include <vector>

namespace stress {

struct Finding {
    enum class Kind {
        lost,                ///< A confirmed commit or draft is not in the database.
        duplicated,          ///< A piece of work was committed twice.
        refused_but_stored,  ///< The journal has an attempt that was refused, or that nobody made.
        lost_update,         ///< A commit overwrote a change that it had not seen.
        stale_read,          ///< A commit relied on a row that had changed: write skew, read skew or a dirty read.
        phantom,             ///< A commit relied on a query, or on a missing row, whose answer had changed.
        inconsistent_read,   ///< What a read-only transaction saw was true at no one instant of its commit.
        broken_bound,        ///< A counter fell below zero.
        broken_lock,         ///< Someone wrote or locked a row against another's lock.
        wrong_state,         ///< The final rows are not what the commits add up to.
        wrong_version,       ///< A final version has not moved once for each change.
        lapsed_lease,        ///< A commit went through after one of its leases had ended.
        stale_draft,         ///< A commit went through from a revision of a draft that had been replaced.
        wrong_history,       ///< The recorded changes do not lead from the first rows to the final ones.
        wrong_messages,      ///< A key's messages are not those of its commits, in their order.
        oversold,            ///< A commit took what another had reserved.
    };

    Kind kind = Kind::lost;
    std::string text{};
};

std::string name_of(Finding::Kind kind);

/// Runs the journal's attempts again, one at a time, on a model of the data. No findings means that this serial run
/// gives every client the answers that it got and ends in the final state, which proves the history serializable.
std::vector<Finding> check(const History& history);

}  // namespace stress
