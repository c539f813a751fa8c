#include "check/scratch.hpp"

#include "check/address.hpp"
#include "history/history.hpp"
#include "runner/runner_lock.hpp"
#include "runner/worker.hpp"

#include <holdfast/orm/detail/digest.hpp>

#include <fmt/core.h>

namespace holdfast::detail {
namespace {

/// What users have made in the database, as DROP names it. Whatever belongs to one of these goes with it.
std::vector<std::string> users_objects(Connection& connection) {
    const Result rows = run_once(connection, {R"sql(
        SELECT replace(replace(type, '-', ' '), 'statistics object', 'statistics') || ' IF EXISTS ' || identity
        FROM (SELECT 1, tableoid, oid FROM pg_event_trigger
              UNION ALL SELECT 2, tableoid, oid FROM pg_publication
              UNION ALL SELECT 3, tableoid, oid FROM pg_namespace WHERE nspname !~ '^(pg_|public$)'
              UNION ALL SELECT 4, tableoid, oid FROM pg_extension
              UNION ALL SELECT 5, tableoid, oid FROM pg_foreign_data_wrapper
              UNION ALL SELECT 5, tableoid, oid FROM pg_foreign_server
              UNION ALL SELECT 6, classid, objid FROM pg_depend JOIN pg_namespace n ON n.oid = refobjid
                  WHERE refclassid = n.tableoid AND deptype = 'n' AND nspname !~ '^pg_'
                    AND classid <> 'pg_extension'::regclass) o (turn, class, id),
             pg_identify_object(class, id, 0)
        WHERE id >= 16384 AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (class, id, 'e'))
        ORDER BY turn, id DESC)sql"});
    std::vector<std::string> objects;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        objects.push_back(rows.get<std::string>(row));
    }
    return objects;
}

std::string identity_of_database(Connection& connection) {
    return run_once(connection, {"SELECT extract(epoch FROM pg_postmaster_start_time()) || current_database()"})
        .get<std::string>();
}

void drop_database(Connection& connection, const std::string& name) {
    const std::string drop = "DROP DATABASE IF EXISTS " + quote_identifier(name);
    try {
        run_once(connection, {drop + " WITH (FORCE)"});
    } catch (const DatabaseError&) {  // a plain role may not force autovacuum out, but may wait for it
        run_once(connection, {drop});
    }
}

}  // namespace

ScratchDatabase::ScratchDatabase(const CheckRequest& request)
    : request_{&request},
      url_{request.options.scratch_url},
      keeper_{url_.empty() ? request.url : url_, unlimited_work} {
    run_once(keeper_, {"SET idle_session_timeout = 0"});
    if (url_.empty()) {
        create();
    } else {
        borrow();
    }
}

ScratchDatabase::~ScratchDatabase() {
    try {
        if (made_.empty()) {
            empty();
        } else {
            drop_database(keeper_, made_);
        }
    } catch (const std::exception& error) {
        notify(
            request_->migrator,
            fmt::format("Cannot {}: {}", made_.empty() ? "empty the scratch database" : "drop " + made_, error.what()));
    }
}

/// The name holds the keeper's process id, by which a later check knows a database that a killed one left.
void ScratchDatabase::create() {
    const Result plan = run_once(keeper_, sql(R"sql(
        SELECT name, format('CREATE DATABASE %I TEMPLATE template0 ENCODING %L LC_COLLATE %L LC_CTYPE %L',
                            name, pg_encoding_to_char(encoding), datcollate, datctype)
        FROM pg_database, concat('holdfast_check_', pg_backend_pid(), '_', left($1, 8)) name
        WHERE datname = current_database())sql",
                                              random_id()));
    const Result left = run_once(keeper_, {R"sql(
        SELECT datname FROM pg_database
        WHERE datname ~ '^holdfast_check_[0-9]+_[0-9a-f]{8}$' AND pg_get_userbyid(datdba) = current_user
          AND split_part(datname, '_', 3) NOT IN (SELECT pid::text FROM pg_stat_activity))sql"});
    ServerAddress address{request_->url};
    address.keywords["dbname"] = plan.get<std::string>();
    url_ = address.str();
    try {
        for (std::size_t row = 0; row < left.size(); ++row) {
            drop_database(keeper_, left.get<std::string>(row));
        }
        run_once(keeper_, {plan.get<std::string>(0, 1)});
    } catch (const Error& error) {
        const std::string& cause = error.facts().server_message;
        throw MigrationError{
            fmt::format("Cannot create a scratch database for the check: {}. Give the role CREATEDB, or "
                        "name an empty database with --scratch-url.",
                        cause.empty() ? error.what() : cause),
            {},
            0,
            error.facts()};
    }
    made_ = plan.get<std::string>();
}

void ScratchDatabase::borrow() {
    const auto refuse = [](const std::string& cause) {
        throw MigrationError{
            fmt::format("Cannot rehearse in the scratch database: {}. Name an empty database of its own.", cause)};
    };
    if (identity_of_database(keeper_) == identity_of_database(request_->real)) {
        refuse("it is the real one");
    }
    if (!run_once(keeper_, {"SELECT pg_try_advisory_lock(1215261796, hashtext('check'))"}).get<bool>()) {
        refuse("another check is using it");
    }
    for (std::string& object : users_objects(keeper_)) {
        if (!object.starts_with("schema ") && !object.starts_with("extension ")) {
            refuse("it is not empty, but has the " + object.erase(object.find(" IF EXISTS"), 10));
        }
        found_.insert(object);
    }
}

void ScratchDatabase::empty() {
    for (const std::string& object : users_objects(keeper_)) {
        try {
            if (!found_.contains(object)) {
                run_once(keeper_, {"DROP " + object + " CASCADE"});
            }
        } catch (const DatabaseError&) {  // it may yet go with another
        }
    }
    for (const std::string& object : users_objects(keeper_)) {
        if (!found_.contains(object)) {
            run_once(keeper_, {"DROP " + object + " CASCADE"});
        }
    }
}

}  // namespace holdfast::detail
