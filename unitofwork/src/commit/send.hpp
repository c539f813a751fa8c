#pragma once

// Sending a plan, again if need be. Nothing here knows what any step is for.

#include "commit/plan.hpp"

namespace holdfast::detail {

/// Stores the changes, and takes what the server generated into them. If a migration has changed a table, they are
/// found afresh.
void store(Context& context, Changes& changes);

/// Makes the checks alone, in one snapshot.
void check(Context& context, Changes& changes, const Proof& proof);

/// Whether the sending in doubt, if there is one, stored these very changes. They then hold what it stored.
/// Throws `AlreadyCommitted` if anything else was stored.
bool stored_after_all(Context& context, Changes& changes);

}  // namespace holdfast::detail
