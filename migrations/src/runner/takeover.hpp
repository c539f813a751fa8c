#pragma once

#include "files/migration.hpp"

#include <holdfast/migrations/migrator.hpp>
#include <holdfast/orm/connection.hpp>

#include <optional>
#include <string>
#include <vector>

namespace holdfast::detail {

/// Those of `migrations` that the history table of `tool` says are applied, in order. Only reads.
/// Throws `MigrationError` if that history is absent, tells of a failure, or names what is not among them.
std::vector<const Migration*> applied_by_tool(Connection& connection, MigrationTool tool,
                                              const std::optional<std::string>& table, const Migrations& migrations,
                                              const MigratorOptions& options);

}  // namespace holdfast::detail
