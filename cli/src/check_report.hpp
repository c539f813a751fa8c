#pragma once

#include "command.hpp"

#include <holdfast/migrations/check.hpp>

namespace holdfast::cli {

/// Prints each statement with its tables and findings or, with `--json`, an array that holds an object for each.
void print_check(const MigrationCheck& check, const Arguments& arguments);

}  // namespace holdfast::cli
