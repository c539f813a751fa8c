#pragma once

#include "history/states.hpp"

namespace holdfast::detail {

/// In the form that `BusinessTransaction::changes` gives, but by the layout of the day rather than by a mapping.
std::vector<Difference> past_differences(const PastChange& change);

}  // namespace holdfast::detail
