#pragma once

#include "checker/checker.hpp"

#include <holdfast/unitofwork/database.hpp>

#include <functional>
#include <optional>

namespace stress {

/// Parks a draft with edits, a query and a lock on rows that no client touches, and runs `event`. Afterwards the lock
/// must still keep others out and the draft must commit, through the same `db`; if not, it is reported as lost.
std::optional<Finding> park_draft_during(const holdfast::Database& db, const std::function<void()>& event);

}  // namespace stress
