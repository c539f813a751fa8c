#pragma once

#include "tracking/context.hpp"

namespace holdfast::detail {

/// Runs `DatabaseOptions::before_commit` and then `commit`. Unless that succeeds, the work is as it was before.
void commit_with_hook(Context& context, BusinessTransaction& transaction, const std::function<void()>& commit);

/// Throws `UsageError` inside that hook.
void require_outside_hook(const Context& context, std::string_view attempt);

}  // namespace holdfast::detail
