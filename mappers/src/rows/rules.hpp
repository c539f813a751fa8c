#pragma once

// The rules and the derived fields that a mapping declares.

#include <holdfast/orm/reports.hpp>
#include "rows/record.hpp"

#include <vector>

namespace holdfast::detail {

/// Computes the derived members of an object and of all below it.
void derive(const Table& table, void* object);

/// Adds the rules that an object or any below it breaks. `record` was extracted from it.
void find_broken_rules(const Table& root, const void* object, const Record& record, std::vector<BrokenRule>& broken);

/// Throws `RuleViolation` unless there are none.
void throw_if_broken(std::vector<BrokenRule> broken);

/// Whether a rule or a derived field may read this counter of a root. Those of its children cannot reach it.
bool rules_may_read(const Table& root, const Column& counter);

}  // namespace holdfast::detail
