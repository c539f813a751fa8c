#pragma once

#include "check/request.hpp"
#include "sql/script.hpp"

#include <vector>

namespace holdfast::detail {

/// Copies the schema to a scratch database, rehearses `scripts` there, and judges what they did.
MigrationCheck check_scripts(const std::vector<Script>& scripts, const CheckRequest& request);

}  // namespace holdfast::detail
