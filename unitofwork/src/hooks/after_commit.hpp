#pragma once

#include "tracking/changes.hpp"
#include "tracking/context.hpp"

namespace holdfast::detail {

/// Throws `UsageError` if `DatabaseOptions::after_commit` could not be told of these changes.
void require_reportable(const Context& context, const Changes& changes);

/// What that callback is to get; empty if there is none. The entries must still have their old base.
std::vector<PendingChange> report_stored(const Context& context, const Changes& changes);

}  // namespace holdfast::detail
