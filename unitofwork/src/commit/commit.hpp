#pragma once

#include "tracking/context.hpp"

namespace holdfast::detail {

void commit(Context& context);
void validate(Context& context);

}  // namespace holdfast::detail
