#pragma once

#include "check/request.hpp"

#include <string>

namespace holdfast::detail {

/// The SQL that makes the real database's schema, from pg_dump. Throws `MigrationError` if that cannot be had.
std::string dump_schema(const CheckRequest& request);

}  // namespace holdfast::detail
