#include "check/schema_copy.hpp"

#include "check/pg_dump.hpp"
#include "files/text.hpp"
#include "history/history.hpp"
#include "runner/runner_lock.hpp"
#include "runner/worker.hpp"
#include "sql/splitter.hpp"

#include <fmt/core.h>

namespace holdfast::detail {
namespace {

/// Owners and rights need roles that a scratch server may lack, and a newer pg_dump writes newer settings.
bool may_fail_quietly(const SqlStatement& statement, const Error& error) {
    const std::string_view text = statement.text;
    return statement.kind == SqlStatement::Kind::setting || text.starts_with("GRANT") || text.starts_with("REVOKE") ||
           text.starts_with("ALTER DEFAULT") || text.find(" OWNER TO ") != std::string_view::npos ||
           error.facts().sqlstate == "42P06";
}

void restore_dump(const CheckRequest& request, Connection& scratch) {
    SourceFile dump{.name = "pg_dump's output", .text = dump_schema(request)};
    constexpr std::string_view own_schema = "\nCREATE SCHEMA holdfast;";  // no migration may have it
    if (const std::size_t at = dump.text.find(own_schema); at != std::string::npos) {
        dump.text.erase(at, own_schema.size());
        run_once(scratch, {"CREATE SCHEMA IF NOT EXISTS holdfast"});
    }
    std::vector<std::string> failures;
    for (const SqlStatement& statement : Splitter{dump, Direction::down}.split({dump.text})) {
        request.stop_if_interrupted();
        try {
            // Without user mappings, foreign tables lead nowhere.
            if (!statement.text.starts_with("CREATE USER MAPPING")) {
                run_once(scratch, {std::string{statement.text}});
            }
        } catch (const DatabaseError& error) {
            if (!may_fail_quietly(statement, error)) {
                failures.push_back(error.facts().server_message);
            }
        }
    }
    if (!failures.empty()) {
        notify(request.migrator,
               fmt::format("The scratch database lacks {} of the schema's objects. The first cause: {}.",
                           failures.size(), failures.front()));
    }
}

/// Without these rows, Holdfast would make its own tables a second time.
void copy_schema_steps(Connection& real, Connection& scratch) {
    if (run_once(real, {"SELECT to_regclass('holdfast.schema_steps') IS NOT NULL"}).get<bool>()) {
        const Result steps = run_once(real, {"SELECT coalesce(json_agg(step), '[]') FROM holdfast.schema_steps step"});
        run_once(scratch, sql("INSERT INTO holdfast.schema_steps "
                              "SELECT * FROM json_populate_recordset(NULL::holdfast.schema_steps, $1)",
                              steps.get<std::string>()));
    }
}

void fill_materialized_views(Connection& scratch) {
    run_once(scratch, {"RESET search_path"});
    run_once(scratch, {"SET statement_timeout = '5s'"});
    const Result views =
        run_once(scratch, {"SELECT oid::regclass::text FROM pg_class WHERE relkind = 'm' ORDER BY oid"});
    for (std::size_t row = 0; row < views.size(); ++row) {
        try {
            run_once(scratch, {"REFRESH MATERIALIZED VIEW " + views.get<std::string>(row)});
        } catch (const Error&) {  // it matters only to a statement that reads the view, which then says so
        }
    }
}

}  // namespace

void copy_schema(const CheckRequest& request, const std::string& scratch_url) {
    Connection scratch{scratch_url, unlimited_work};
    if (!run_once(scratch, {"SELECT current_setting('track_counts')::bool"}).get<bool>()) {
        throw MigrationError{
            "Cannot check migrations while track_counts is off: scans would not show. Turn it on, or name "
            "a database on another server with --scratch-url."};
    }
    run_once(scratch, {"SET synchronous_commit = off"});
    restore_dump(request, scratch);
    copy_schema_steps(request.real, scratch);
    fill_materialized_views(scratch);
}

Settings settings_of(Connection& real) {
    const Result rows = run_once(real, {R"sql(
        SELECT * FROM (
            SELECT split_part(entry, '=', 1), substr(entry, strpos(entry, '=') + 1), setrole <> 0, setdatabase <> 0
            FROM pg_db_role_setting, unnest(setconfig) entry
            WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
              AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
            ORDER BY 3, 4) stored (name) WHERE name <> 'default_transaction_read_only'
        UNION ALL SELECT name, reset_val, true, true FROM pg_settings WHERE name IN ('search_path', 'TimeZone'))sql"});
    Settings settings;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        settings.emplace_back(rows.get<std::string>(row, 0), rows.get<std::string>(row, 1));
    }
    return settings;
}

}  // namespace holdfast::detail
