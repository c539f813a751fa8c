#pragma once

#include <holdfast/mappers/model.hpp>

#include <string>

namespace holdfast {

/// SQL for a migration that puts the guard trigger on the model's tables. Writers that do not go through Holdfast then
/// move versions, take gates and respect offline locks too. Running it again replaces the guard.
/// Throws `UsageError` for a name that PostgreSQL cannot hold, or a link or `locked_by` that fits no mapped key.
std::string guard_sql(const Model& model);

/// SQL that takes the guard off the model's tables, where they have it.
std::string drop_guard_sql(const Model& model);

}  // namespace holdfast
