#pragma once

#include <holdfast/orm/batch.hpp>

#include <span>
#include <string_view>

namespace holdfast::detail {

/// One numbered migration of the `holdfast` schema.
struct SchemaStep {
    int version;
    std::string_view sql;
};

/// The migrations that one library owns, in order.
struct SchemaPart {
    std::string_view library;
    std::span<const SchemaStep> steps;
};

/// Makes sure that the schema itself, `holdfast.refuse()` and every step of `parts` are in the database.
/// When they all are, it only reads. Otherwise it applies the rest, safely beside other processes doing the same, or,
/// without `may_install`, throws a `UsageError` that says to run `holdfast migrate up`.
void require_own_schema(Executor& executor, std::span<const SchemaPart> parts, bool may_install);

}  // namespace holdfast::detail
