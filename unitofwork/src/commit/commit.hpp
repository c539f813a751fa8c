#pragma once

#include "tracking/context.hpp"

namespace holdfast::detail {

void commit(Context& context, BusinessTransaction& transaction);
void validate(Context& context);

}  // namespace holdfast::detail
