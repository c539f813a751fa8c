#pragma once

#include "files/migration.hpp"

#include <map>
#include <optional>
#include <string>

// Flyway's side files and placeholders.
namespace holdfast::detail {

/// What the `.conf` file beside a file says.
struct FlywaySettings {
    std::optional<bool> in_transaction{};
    bool has_placeholders = true;
    std::string encoding{};
    std::string_view unsupported{};  ///< The first line that is not understood.
};

FlywaySettings flyway_settings_of(const SourceFile& file);

/// Throws `MigrationError` if `file` has a setting that is not supported, or a placeholder with no value.
void require_usable_flyway_file(const SourceFile& file);

/// Whether `fill_placeholders` may have anything to do.
bool mentions_placeholders(const Migration& migration);

/// `values` are by name in lower case. As in Flyway, only a repeatable migration's checksum follows them.
Migration fill_placeholders(Migration migration, std::map<std::string, std::string> values);

}  // namespace holdfast::detail
