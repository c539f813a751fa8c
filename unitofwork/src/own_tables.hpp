#pragma once

#include <holdfast/orm/batch.hpp>

namespace holdfast::detail {

/// `require_own_schema` for all of Holdfast's libraries.
void require_schema(Executor& executor, bool may_install);

}  // namespace holdfast::detail
