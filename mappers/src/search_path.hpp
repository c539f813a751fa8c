#pragma once

// Which tables a model's names stand for under a transaction's settings.

#include <holdfast/mappers/names.hpp>
#include <holdfast/mappers/reader.hpp>

#include <string>
#include <vector>

namespace holdfast::detail {

/// Those of the settings that bear on the search path, as one text; empty if there are none. The role is among them,
/// for the sake of `"$user"`.
std::string search_path_key(const Settings& settings);

struct FoundTables {
    std::vector<TableName> names;  ///< With their schemas.
    bool settled = true;  ///< If not, the path's first schema has none of them, but may get them at any moment.
};

/// Looks up those of `mapped` that have no schema, in one round trip. Under the connection's own path, a table that
/// the role cannot see is the one in `at_start`; under another, it is a `UsageError`.
FoundTables find_tables(const Source& source, const std::vector<TableName>& mapped, std::vector<TableName> at_start);

}  // namespace holdfast::detail
