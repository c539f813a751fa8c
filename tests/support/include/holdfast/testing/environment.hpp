#pragma once

#include <string>

namespace holdfast::testing {

/// A variable that cmake/with-postgres.sh sets. Throws if the program was started without that script.
std::string required_variable(const char* name);

}  // namespace holdfast::testing
