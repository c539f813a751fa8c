#include "history.hpp"

#include <holdfast/migrations/detail/own_schema.hpp>
#include <holdfast/orm/pool.hpp>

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

}  // namespace

Result run_once(Connection& connection, Statement statement) {
    statement.prepare = false;
    return connection.execute(statement);
}

void install_history(const std::string& url) {
    Pool pool{url, {.size = 1}};
    require_own_schema(pool, std::array{SchemaPart{"migrations", history_steps}}, true);
}

History read_history(Connection& connection) {
    const Statement table_exists{
        "SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'holdfast' AND tablename = 'migrations'"};
    if (run_once(connection, table_exists).empty()) {
        return {};
    }
    // Behind a pooler, a statement outside a transaction has the server's DateStyle.
    const Result rows = run_once(connection, {R"sql(
        SELECT version, name, checksum, progress, position,
               to_char(applied_at AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US"+00"')
        FROM holdfast.migrations)sql"});
    History history;
    for (const HistoryRow& row : rows.as(&HistoryRow::id, &HistoryRow::name, &HistoryRow::checksum,
                                         &HistoryRow::progress, &HistoryRow::position, &HistoryRow::applied_at)) {
        history.emplace(row.id, row);
    }
    return history;
}

void record_migration(Connection& connection, const Migration& migration, Progress progress,
                      std::optional<std::chrono::milliseconds> duration) {
    const auto milliseconds = duration ? std::optional<std::int64_t>{duration->count()} : std::nullopt;
    run_once(connection, sql(R"sql(
        INSERT INTO holdfast.migrations (version, name, checksum, progress, duration_ms, position)
        VALUES ($1, $2, $3, $4, $5, (SELECT coalesce(max(position), 0) + 1 FROM holdfast.migrations))
        ON CONFLICT (version) DO UPDATE SET
            name = excluded.name, checksum = excluded.checksum, progress = excluded.progress,
            duration_ms = excluded.duration_ms, position = excluded.position, applied_at = DEFAULT, applied_by = DEFAULT
        )sql",
                             migration.id, migration.name, migration.checksum, progress, milliseconds));
}

void record_progress(Connection& connection, const std::string& id, Progress progress) {
    run_once(connection, sql("UPDATE holdfast.migrations SET progress = $2 WHERE version = $1", id, progress));
}

void record_checksum(Connection& connection, const Migration& migration) {
    run_once(connection, sql("UPDATE holdfast.migrations SET name = $2, checksum = $3 WHERE version = $1", migration.id,
                             migration.name, migration.checksum));
}

void forget_migration(Connection& connection, const std::string& id) {
    run_once(connection, sql("DELETE FROM holdfast.migrations WHERE version = $1", id));
}

}  // namespace holdfast::detail
