#pragma once

#include "tracking/step.hpp"

#include <chrono>

namespace holdfast::detail {

/// Throws `UsageError` unless the member is mapped with `reservable`.
std::size_t reservable_column(const Table& table, Member counter);

/// Makes `amount` what the transaction has reserved of the entry's counter, and what its commit will take.
void reserve(Context& context, Entry& entry, std::size_t column, const Decimal& amount,
             std::chrono::milliseconds lease);

/// The stored value less the live reservations. Throws `NotFound`.
Value available(const Source& source, const Table& table, const std::string& key, std::size_t column);

/// After the writes and adjustments: ends the work's own reservations, and checks that others' are still covered.
void add_reservation_steps(Steps& steps, const Work& work, const Changes& changes);

}  // namespace holdfast::detail
