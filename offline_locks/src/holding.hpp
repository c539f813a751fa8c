#pragma once

#include <holdfast/orm/batch.hpp>

#include <string>
#include <vector>

namespace holdfast::detail::locks {

/// What became of the owner's locks on `resources`, none of which it holds any more.
std::vector<LostLock> find_fates(Executor& executor, const std::string& owner,
                                 const std::vector<std::string>& resources);

/// Runs a statement that only reads, or that may run twice, as a batch of its own.
Result run_repeatable(Executor& executor, Statement statement);

/// For the rare statements that reach the tables directly: a kept plan could date from when they were empty.
Statement planned_afresh(Statement statement);

}  // namespace holdfast::detail::locks
