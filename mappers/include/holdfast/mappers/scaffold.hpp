#pragma once

// From a database to a first mapping, and from a mapping to its migrations.

#include <holdfast/mappers/model.hpp>
#include <holdfast/orm/batch.hpp>

#include <optional>
#include <string>
#include <vector>

namespace holdfast {

/// Names are spelled as in the catalog, without quotes.
struct ScaffoldOptions {
    std::optional<std::string> schema{};  ///< By default, all but PostgreSQL's own.
    std::vector<std::string> tables{};    ///< Each `table` or `schema.table`. By default, all.
};

/// A C++ header with a struct for each table and view, and `holdfast::Model make_model()`. Its comments say what was
/// left out and why. Only reads the catalog. Throws `NotFound` for a schema or table that is asked for and does not
/// exist.
std::string scaffold(Executor& executor, const ScaffoldOptions& options = {});

/// The SQL that creates the model's tables, with their keys, foreign keys and indexes.
/// Throws `UsageError` for a name that PostgreSQL cannot hold, or a child whose link does not fit its parent's key.
std::string create_tables_sql(const Model& model);

/// The SQL that takes the database to the model, in the forms that are safe on a live table. Empty if they agree.
/// It drops and renames nothing; a comment that starts with `-- Decide:` says what is left to you. A line
/// `-- no-transaction` starts a migration file of its own. Only reads the catalog.
/// Throws `UsageError` like `create_tables_sql`, and if it has nothing to write though the model would not start.
std::string migration_sql(Executor& executor, const Model& model);

}  // namespace holdfast
