#pragma once

// Gap-free numbers, from holdfast.numbers.

#include "tracking/step.hpp"

#include <cstdint>
#include <string>

namespace holdfast::detail {

/// Takes the numbers, and leaves the last of each series where the writes look for it.
void add_number_steps(Steps& steps, const Changes& changes);

Statement start_numbers_at(const std::string& series, std::int64_t number);

}  // namespace holdfast::detail
