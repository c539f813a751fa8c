#pragma once

#include "check/request.hpp"

#include <string>

namespace holdfast::detail {

/// Gives the empty database at `scratch_url` the real one's schema. What cannot be made there is told as a notice.
void copy_schema(const CheckRequest& request, const std::string& scratch_url);

/// The settings that a migration would find in the real database, such as its search path and time zone.
Settings settings_of(Connection& real);

}  // namespace holdfast::detail
