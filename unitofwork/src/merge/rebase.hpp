#pragma once

#include "tracking/context.hpp"

#include <optional>
#include <string>

namespace holdfast::detail {

void rebase(Context& context);

/// With no resolution, accepts.
void close_clash(Context& context, const std::string& id, std::optional<Resolution> resolution);

}  // namespace holdfast::detail
