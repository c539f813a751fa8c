#pragma once

#include "sql/tuples.hpp"

#include <string>

namespace holdfast::detail {

/// Each turn is a lock in the server's shared memory, so only a commit of a few rows takes them.
enum class Turns { none, taken };

/// An SQL expression that waits for a turn at the tuple's row, to be evaluated just before that row is locked. The
/// server lets share locks on a row overtake a waiting writer without end, but it serves advisory locks in order.
std::string turn_sql(const Tuples& keys, bool writes);

}  // namespace holdfast::detail
