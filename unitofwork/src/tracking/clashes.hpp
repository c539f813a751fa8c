#pragma once

#include "tracking/work.hpp"

#include <string>

namespace holdfast::detail {

/// Gives the clash its id, and opens it.
const Clash& open_clash(Work& work, Clash clash);

/// The part of its id that says what the clash is on.
std::string subject_of(const Clash& clash);

}  // namespace holdfast::detail
