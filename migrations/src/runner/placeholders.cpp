#include "runner/placeholders.hpp"

#include "files/flyway.hpp"
#include "files/text.hpp"
#include "history/history.hpp"

#include <filesystem>
#include <system_error>

namespace holdfast::detail {
namespace {

std::map<std::string, std::string> placeholder_values(const MigratorOptions& options, Connection& connection) {
    const Result row = run_once(connection, {R"sql(
        SELECT coalesce(current_schema, 'public'), current_user, current_database(),
               to_char(now(), 'YYYY-MM-DD HH24:MI:SS'))sql"});
    std::error_code ignored;
    std::map<std::string, std::string> values{
        {"flyway:defaultschema", row.get<std::string>(0, 0)},
        {"flyway:user", row.get<std::string>(0, 1)},
        {"flyway:database", row.get<std::string>(0, 2)},
        {"flyway:timestamp", row.get<std::string>(0, 3)},
        {"flyway:workingdirectory", std::filesystem::current_path(ignored).string()},
        {"flyway:table", "flyway_schema_history"},
        {"flyway:environment", "default"}};
    for (const auto& [name, value] : options.placeholders) {
        values[lowered(name)] = value;
    }
    return values;
}

}  // namespace

Migrations with_placeholders(const Migrations& migrations, const MigratorOptions& options, Connection& connection) {
    std::map<std::string, std::string> values;
    auto entries = migrations.entries();
    for (auto& migration : entries) {
        if (mentions_placeholders(*migration)) {
            if (values.empty()) {
                values = placeholder_values(options, connection);
            }
            migration = std::make_shared<const Migration>(fill_placeholders(*migration, values));
        }
    }
    return Migrations::from_entries(std::move(entries));
}

}  // namespace holdfast::detail
