#pragma once

#include "tracking/step.hpp"

namespace holdfast::detail {

/// Asks what is stale, and throws the `Conflict` that reports it. If nothing is, it returns, unless `insist` is set.
/// `AlreadyCommitted` and `LockLost` come first, being the cause of any change.
void throw_if_stale(const Context& context, const Changes& changes, bool insist);

/// For the steps that check what the transaction relies on.
void explain_stale(const Setback& setback);

}  // namespace holdfast::detail
