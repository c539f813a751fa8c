#pragma once

#include <functional>
#include <string>

namespace holdfast::testing {

/// Polls until `condition` holds. Throws, naming `what` was waited for, if it does not within a minute.
void wait_until(const std::string& what, const std::function<bool()>& condition);

}  // namespace holdfast::testing
