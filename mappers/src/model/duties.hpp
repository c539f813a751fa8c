#pragma once

// Some features work only if every writer of a table applies them. Each is a duty, and holdfast.duties records it as
// a line of text, such as "scope (customer_id)". A mapping that lacks a recorded duty may read the table but not write.

#include "model/columns.hpp"

#include <holdfast/orm/statement.hpp>

#include <deque>
#include <optional>
#include <string>

namespace holdfast::detail {

std::string scope_duty(const TableDescription& root, const Columns& scope);

/// Gives each root its scopes, and compares its duties with those that are recorded.
void resolve_duties(std::deque<Table>& tables, const Catalog& catalog, Mismatches& mismatches);

/// Records the root's duties, once the commits under way to it have ended. Its marks change with that.
Statement record_duties(const Table& root);

/// The `UsageError` for a write to a root that has unmet duties.
[[noreturn]] void throw_unmet_duties(const Table& root);

}  // namespace holdfast::detail
