#pragma once

// Applies the mapping's rules and derived fields to a transaction's work.

#include "tracking/changes.hpp"

namespace holdfast::detail {

/// In all that is open for editing.
void derive_all(Work& work);

/// Throws `UsageError` if a difference to this counter would get past a rule or a derived field.
void require_adjustable(const Table& table, const Column& counter);

/// Throws `RuleViolation` for all that the written aggregates break.
void require_rules(const Changes& changes);

}  // namespace holdfast::detail
