#pragma once

#include "runner/runner_lock.hpp"
#include "sql/script.hpp"

#include <chrono>
#include <string>

namespace holdfast::detail {

/// Runs `script` on a connection of its own, records that in the history, and returns how long it took.
/// Throws a `MigrationError` that tells where it failed and what is left.
std::chrono::milliseconds execute_script(const Script& script, const std::string& url, const RunnerLock& lock,
                                         const MigratorOptions& options);

}  // namespace holdfast::detail
