#include "history/history.hpp"

#include <holdfast/orm/detail/own_schema.hpp>
#include <holdfast/orm/pool.hpp>

#include <fmt/core.h>

#include <array>

template <>
struct holdfast::Codec<holdfast::detail::Progress> {
    using Progress = detail::Progress;
    static constexpr std::array<Label<Progress>, 3> labels{
        {{Progress::applying, "applying"}, {Progress::applied, "applied"}, {Progress::reverting, "reverting"}}};
};

namespace holdfast::detail {
namespace {

constexpr std::array history_steps{SchemaStep{1, R"sql(
CREATE TABLE holdfast.migrations (
    version text PRIMARY KEY,
    name text NOT NULL,
    checksum text NOT NULL,
    progress text NOT NULL CHECK (progress IN ('applying', 'applied', 'reverting')),
    position bigint NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    applied_by text NOT NULL DEFAULT session_user,
    duration_ms bigint)
)sql"}};

Statement find_history_table(const std::string& name) {
    return {"SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'holdfast' AND tablename = $1", {name}, false};
}

}  // namespace

Result run_once(Connection& connection, Statement statement) {
    statement.prepare = false;
    return connection.execute(statement);
}

HistoryTable::HistoryTable(const std::string& history)
    : name_{history.empty() ? "migrations" : "migrations_" + history},
      qualified_{"holdfast." + quote_identifier(name_)} {}

void HistoryTable::install(const std::string& url) const {
    Pool pool{url, {.size = 1}};
    require_own_schema(pool, std::array{SchemaPart{"migrations", history_steps}}, true);
    if (pool.execute(find_history_table(name_)).empty()) {
        pool.execute(
            {.sql = "CREATE TABLE " + qualified_ + " (LIKE holdfast.migrations INCLUDING ALL)", .prepare = false});
    }
}

History HistoryTable::read(Connection& connection) const {
    if (run_once(connection, find_history_table(name_)).empty()) {
        return {};
    }
    // Behind a pooler, a statement outside a transaction has the server's DateStyle.
    const Result rows = run_once(connection, {R"sql(
        SELECT version, name, checksum, progress, position,
               to_char(applied_at AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US"+00"')
        FROM )sql" + qualified_});
    History history;
    for (const HistoryRow& row : rows.as(&HistoryRow::id, &HistoryRow::name, &HistoryRow::checksum,
                                         &HistoryRow::progress, &HistoryRow::position, &HistoryRow::applied_at)) {
        history.emplace(row.id, row);
    }
    return history;
}

void HistoryTable::record(Connection& connection, const Migration& migration, Progress progress,
                          std::optional<std::chrono::milliseconds> duration) const {
    const auto milliseconds = duration ? std::optional<std::int64_t>{duration->count()} : std::nullopt;
    run_once(connection, sql(fmt::format(R"sql(
        INSERT INTO {0} (version, name, checksum, progress, duration_ms, position)
        VALUES ($1, $2, $3, $4, $5, (SELECT coalesce(max(position), 0) + 1 FROM {0}))
        ON CONFLICT (version) DO UPDATE SET
            name = excluded.name, checksum = excluded.checksum, progress = excluded.progress,
            duration_ms = excluded.duration_ms, position = excluded.position, applied_at = DEFAULT, applied_by = DEFAULT
        )sql",
                                         qualified_),
                             migration.id, migration.name, migration.checksum, progress, milliseconds));
}

void HistoryTable::record_progress(Connection& connection, const std::string& id, Progress progress) const {
    run_once(connection, sql("UPDATE " + qualified_ + " SET progress = $2 WHERE version = $1", id, progress));
}

void HistoryTable::record_checksum(Connection& connection, const Migration& migration) const {
    run_once(connection, sql("UPDATE " + qualified_ + " SET name = $2, checksum = $3 WHERE version = $1", migration.id,
                             migration.name, migration.checksum));
}

void HistoryTable::forget(Connection& connection, const std::string& id) const {
    run_once(connection, sql("DELETE FROM " + qualified_ + " WHERE version = $1", id));
}

}  // namespace holdfast::detail
