#pragma once

#include "tools/stored_schema.hpp"

#include <holdfast/mappers/model.hpp>

#include <string>

namespace holdfast::detail {

/// The SQL that takes `stored` to `model`.
std::string changes_sql(Model model, const StoredSchema& stored);

}  // namespace holdfast::detail
