#pragma once

// holdfast.attempts: the small, short-lived record of a commit that only its own process can ask for again.

#include <holdfast/orm/batch.hpp>

#include <chrono>
#include <optional>
#include <string>

namespace holdfast::detail {

/// The id of a business transaction's first sending. Ids begin with the time, so new rows go to the end of the index,
/// and old ones are found at its start.
std::string first_attempt();

/// The id of the sending after this one. A forked copy of the transaction arrives at the same, so only one commits.
std::string next_attempt(const std::string& attempt);

Statement insert_attempt(const std::string& attempt, std::chrono::seconds lifetime);

/// Waits out `attempt` if it is under way, and keeps it from committing for `void_lifetime` if it has not.
Statement settle_attempt(const std::string& attempt, std::chrono::seconds void_lifetime);

/// From the result of that: when the attempt was committed, if it was.
std::optional<Timestamp> read_attempt(const Result& result, std::chrono::seconds lifetime);

/// Aborts the batch if the attempt has been stored or settled.
Statement refuse_if_attempt(const std::string& attempt);

Statement sweep_attempts(std::chrono::seconds lifetime);

}  // namespace holdfast::detail
