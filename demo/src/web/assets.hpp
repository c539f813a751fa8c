#pragma once

#include <string>

namespace order_entry::web {

/// The text of a file in demo/assets, which the build compiles in. Throws `std::out_of_range` if there is none.
const std::string& asset(const std::string& name);

}  // namespace order_entry::web
