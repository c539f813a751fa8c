#pragma once

#include <holdfast/migrations/migrator.hpp>
#include <holdfast/orm/connection.hpp>

namespace holdfast::detail {

/// `migrations` with the placeholders of Flyway's files filled in, from `options` and from what `connection` knows.
/// A placeholder that has no value counts only once its file is about to run.
Migrations with_placeholders(const Migrations& migrations, const MigratorOptions& options, Connection& connection);

}  // namespace holdfast::detail
