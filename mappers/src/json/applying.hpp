#pragma once

#include "json/permissions.hpp"

#include <nlohmann/json.hpp>

namespace holdfast::detail {

/// Throws `ValueError`, and may then have done part of it.
void apply_to_new(const Table& root, void* object, const nlohmann::json& json, const Permissions& permissions);

/// Does all of it or nothing, and keeps the key.
void apply_to_existing(const Table& root, void* object, const nlohmann::json& json, const Permissions& permissions);

}  // namespace holdfast::detail
