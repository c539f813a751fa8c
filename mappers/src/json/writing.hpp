#pragma once

#include "model/table.hpp"

#include <nlohmann/json.hpp>

namespace holdfast::detail {

nlohmann::json json_of_object(const Table& table, const void* object);

}  // namespace holdfast::detail
