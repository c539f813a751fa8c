#include "runner/takeover.hpp"

#include "files/text.hpp"
#include "history/history.hpp"
#include "runner/runner_lock.hpp"

#include <fmt/core.h>
#include <boost/crc.hpp>

#include <array>

namespace holdfast::detail {
namespace {

/// Each query turns a tool's table into the same log, oldest entry first: what happened, to which version or
/// description, and the checksum.
struct ToolHistory {
    std::string_view tool;
    std::string_view table;
    std::string_view log_query;
};

// In the order of `MigrationTool`.
constexpr std::array tool_histories{
    ToolHistory{"dbmate", "schema_migrations", R"sql(
        SELECT CASE WHEN to_jsonb(entry) ? 'dirty' THEN 'foreign' ELSE 'applied' END, version::text, NULL, NULL
        FROM {} entry)sql"},
    ToolHistory{"Flyway", "flyway_schema_history", R"sql(
        SELECT CASE WHEN NOT success THEN 'failed'
                    WHEN type LIKE '%BASELINE' THEN 'all up to'
                    WHEN type = 'DELETE' OR type LIKE 'UNDO%' THEN 'undone'
                    ELSE 'applied' END, version, description, checksum::text
        FROM {} WHERE type <> 'SCHEMA' ORDER BY installed_rank)sql"},
    ToolHistory{"golang-migrate", "schema_migrations", R"sql(
        SELECT CASE WHEN dirty THEN 'failed' ELSE unnest END, version::text, NULL, NULL
        FROM {}, unnest(ARRAY['applied', 'all up to']) WHERE NOT dirty OR unnest = 'applied')sql"},
    ToolHistory{"goose", "goose_db_version", R"sql(
        SELECT CASE WHEN is_applied THEN 'applied' ELSE 'undone' END, version_id::text, NULL, NULL
        FROM {} WHERE version_id <> 0 ORDER BY id)sql"},
    ToolHistory{"sqlx", "_sqlx_migrations", R"sql(
        SELECT CASE WHEN success THEN 'applied' ELSE 'failed' END, version::text, NULL, encode(checksum, 'hex')
        FROM {})sql"},
};

struct LogEntry {
    std::string event{};
    std::optional<std::string> version{};
    std::optional<std::string> description{};
    std::optional<std::string> checksum{};
};

/// The checksum that the tool stored for each id that is applied, if it stores one.
using AppliedIds = std::map<std::string, std::optional<std::string>, IdOrder>;

std::vector<LogEntry> read_log(Connection& connection, const ToolHistory& history, const std::string& table) {
    try {
        const auto quoted = run_once(connection, sql("SELECT $1::regclass::text", table)).get<std::string>();
        return run_once(connection, {fmt::format(fmt::runtime(history.log_query), quoted)})
            .as(&LogEntry::event, &LogEntry::version, &LogEntry::description, &LogEntry::checksum);
    } catch (const DatabaseError& error) {
        throw MigrationError{
            fmt::format("Cannot read {}'s history in {}: {}. Check the tool, or name its table with --table.",
                        history.tool, table, error.facts().server_message),
            {},
            0,
            error.facts()};
    }
}

AppliedIds replay(const std::vector<LogEntry>& log, const Migrations& migrations, std::vector<std::string>& problems) {
    AppliedIds applied;
    for (const LogEntry& entry : log) {
        const std::optional<std::string> id =
            entry.version ? version_id(*entry.version) : repeatable_id(entry.description.value_or(""));
        const std::string shown = entry.version.value_or(entry.description.value_or(""));
        if (entry.event == "foreign") {
            problems.emplace_back("It has the column dirty, so it is golang-migrate's. Name that tool instead.");
        } else if (entry.event == "failed") {
            problems.push_back(
                fmt::format("Version {} failed and is marked dirty. Repair it with that tool first.", shown));
        } else if (!id) {
            problems.push_back(
                fmt::format("The version \"{}\" is not understood. Use `baseline --to` instead.", shown));
        } else if (entry.event == "undone") {
            applied.erase(*id);
        } else if (entry.event == "applied") {
            applied[*id] = entry.checksum;
        } else {
            for (const auto& migration : migrations.entries()) {
                if (!IdOrder{}(*id, migration->id)) {
                    applied.try_emplace(migration->id);
                }
            }
        }
    }
    return applied;
}

std::string flyway_checksum(std::string_view text) {
    boost::crc_32_type crc;
    while (!text.empty()) {
        const std::string_view line = take_until(text, "\r\n");
        crc.process_bytes(line.data(), line.size());
    }
    return std::to_string(static_cast<std::int32_t>(crc.checksum()));
}

bool is_as_tool_ran_it(Connection& connection, MigrationTool tool, const Migration& migration,
                       const std::optional<std::string>& checksum) {
    if (!checksum || migration.form == Form::code) {
        return !is_repeatable(migration.id);
    }
    if (tool == MigrationTool::flyway) {
        const SourceFile& file = migration.up;
        return flyway_checksum(file.unfilled && !is_repeatable(migration.id) ? *file.unfilled : file.text) == *checksum;
    }
    // sqlx digests the bytes, with the line ends that they had where it ran.
    return !run_once(connection, sql(R"sql(
        SELECT FROM unnest(ARRAY[$1::text, replace($1, E'\n', E'\r\n')]) saved
        WHERE encode(sha384(convert_to(saved, 'UTF8')), 'hex') = $2)sql",
                                     migration.up.text, *checksum))
                .empty();
}

}  // namespace

std::vector<const Migration*> applied_by_tool(Connection& connection, MigrationTool tool,
                                              const std::optional<std::string>& table, const Migrations& migrations,
                                              const MigratorOptions& options) {
    const ToolHistory& history = tool_histories.at(static_cast<std::size_t>(tool));
    const std::string table_name = table.value_or(std::string{history.table});
    std::vector<std::string> problems;
    std::vector<const Migration*> applied;
    for (const auto& [id, checksum] : replay(read_log(connection, history, table_name), migrations, problems)) {
        const Migration* const migration = find_migration(migrations, id);
        if (migration == nullptr) {
            if (!options.allow_missing) {
                problems.push_back(
                    fmt::format("Version {} was applied, but its file is missing. Restore it, or pass "
                                "over it with --allow-missing.",
                                id));
            }
        } else if (is_as_tool_ran_it(connection, tool, *migration, checksum)) {
            applied.push_back(migration);
        } else if (!is_repeatable(id)) {  // an edited repeatable file is simply pending
            notify(options, fmt::format("{} has been edited since {} applied it.", migration->name, history.tool));
            applied.push_back(migration);
        }
    }
    refuse_if_any(fmt::format("take over {}'s history in {}", history.tool, table_name), problems);
    return applied;
}

}  // namespace holdfast::detail
