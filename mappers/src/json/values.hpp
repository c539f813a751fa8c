#pragma once

// One value between PostgreSQL's text form and JSON.

#include <holdfast/orm/value.hpp>

#include <nlohmann/json.hpp>

namespace holdfast::detail {

nlohmann::json json_of_value(const Value& value, ValueType type);

/// Throws `ValueError` for the wrong kind of JSON value. Whether the text fits its member is not checked here.
Value value_of_json(const nlohmann::json& json, ValueType type);

}  // namespace holdfast::detail
