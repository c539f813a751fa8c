#pragma once

#include <string>

namespace holdfast::testing {

/// The folder of sample databases that HOLDFAST_SAMPLES names; empty if it is not set.
std::string samples();

}  // namespace holdfast::testing
