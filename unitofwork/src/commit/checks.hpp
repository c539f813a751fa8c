#pragma once

// The steps that check what a business transaction relies on.

#include "commit/demands.hpp"
#include "commit/write_steps.hpp"
#include "tracking/step.hpp"

namespace holdfast::detail {

/// Compares the root rows. With `writes` it also locks them, and lets the early ones do both for their own rows.
void add_row_checks(Steps& steps, const Demands& demands, const WriteTiming* writes, Turns turns);

/// Compares children, looks for missing rows and runs queries again. These must see what the locks waited for, and at
/// READ COMMITTED only a new statement gets a new snapshot.
void add_checks_after_locks(Steps& steps, const Work& work, const Demands& demands);

/// Looks for the targets of the references that the writes have set, where no foreign key can.
void add_reference_checks(Steps& steps, const Changes& changes);

}  // namespace holdfast::detail
