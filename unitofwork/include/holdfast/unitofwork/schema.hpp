#pragma once

#include <holdfast/orm/batch.hpp>

namespace holdfast {

/// Makes or upgrades all of Holdfast's own tables, in the schema `holdfast`. It only reads if they are up to date.
void install_schema(Executor& executor);

}  // namespace holdfast
