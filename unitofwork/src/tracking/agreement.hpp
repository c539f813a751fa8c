#pragma once

// Processes with different mappings must agree on what each table's writers owe; see `model/duties.hpp`.

#include "tracking/step.hpp"

namespace holdfast::detail {

/// Records the duties that the schema's mapping has and the database lacks, if the options allow it. That is tried
/// once for each version of a schema, and takes no round trip if there are none. Returns the schema to use.
const Schema& record_own_duties(const Core& core, const LiveSchema& live, const Source& source);

/// Refuses a write by a mapping that does less than it owes. It must follow the gates, which check the marks.
void add_duty_steps(Steps& steps, const Changes& changes);

}  // namespace holdfast::detail
