#include "runner/worker.hpp"

#include "history/history.hpp"
#include "runner/runner_lock.hpp"

#include <fmt/core.h>

#include <utility>

namespace holdfast::detail {
namespace {

// SHOW and SET take no snapshot, so a file's SET TRANSACTION can still follow them.
std::string shown_lock_timeout(Connection& connection) {
    return run_once(connection, {"SHOW lock_timeout"}).get<std::string>();
}

}  // namespace

Worker::Worker(Connection& connection, std::chrono::milliseconds lock_timeout)
    : connection_{&connection}, lock_timeout_{lock_timeout} {
    for (const char* setting : {"RESET ALL", "SET client_encoding = 'UTF8'", "SET idle_session_timeout = 0"}) {
        run_once(connection, {setting});
    }
    watch_for_disconnect(connection);
    set_lock_timeout(connection, lock_timeout);
    own_lock_timeout_ = shown_lock_timeout(connection);
}

void Worker::run(const SqlStatement& statement) {
    // What cannot simply be tried again is better left to wait.
    const bool limited = fails_cleanly(statement);
    if (!limited || !lock_timeout_is_set_) {
        limit_lock_waits(limited);
    }
    lock_timeout_is_set_ = limited && !statement.may_change_settings;
    if (statement.kind == SqlStatement::Kind::copy) {
        connection_->copy_in(std::string{statement.text},
                             [data = statement.copy_data]() mutable { return std::exchange(data, {}); });
    } else {
        run_once(*connection_, {std::string{statement.text}});
    }
    if (statement.may_change_settings) {  // the text is UTF-8 by now, whatever it was saved in
        run_once(*connection_, {"SET client_encoding = 'UTF8'"});
    }
    require_valid_index(*connection_, statement);
}

void Worker::roll_back() {
    const TransactionStatus status = connection_->status();
    if (status == TransactionStatus::open || status == TransactionStatus::failed) {
        run_once(*connection_, {"ROLLBACK"});
    }
    lock_timeout_is_set_ = false;
}

bool Worker::fails_cleanly(const SqlStatement& statement) const {
    return connection_->status() != TransactionStatus::idle ||
           (statement.kind != SqlStatement::Kind::concurrent && statement.kind != SqlStatement::Kind::procedural);
}

/// A limit that the file chose stands. No limit at all, which every dump asks for, does not.
void Worker::limit_lock_waits(bool limited) {
    const std::string shown = shown_lock_timeout(*connection_);
    if (shown == (limited ? "0" : own_lock_timeout_)) {
        set_lock_timeout(*connection_, limited ? lock_timeout_ : std::chrono::milliseconds{0});
    }
}

void set_lock_timeout(Connection& connection, std::chrono::milliseconds timeout) {
    run_once(connection, {fmt::format("SET lock_timeout = {}", timeout.count())});
}

void return_to_own_identity(Connection& connection) {
    for (const char* statement : {"SET CONSTRAINTS ALL IMMEDIATE", "SET SESSION AUTHORIZATION DEFAULT", "RESET ROLE",
                                  "RESET ALL", "SET client_encoding = 'UTF8'"}) {
        run_once(connection, {statement});
    }
}

void require_valid_index(Connection& connection, const SqlStatement& statement) {
    if (statement.index.empty() || statement.index.find('&') == 1 || statement.table.find("&\"") != std::string::npos) {
        return;  // it has no name, or one in U&"..." that parse_ident cannot read
    }
    // An index on a partitioned table is of another kind, and rightly invalid until each partition has its own.
    const Result invalid = run_once(connection, sql(R"sql(
        SELECT indexrelid::regclass::text
        FROM pg_catalog.pg_index JOIN pg_catalog.pg_class ON pg_class.oid = indexrelid
        WHERE NOT indisvalid AND relkind = 'i' AND relname = (pg_catalog.parse_ident($1))[1]::name
          AND indrelid = coalesce(pg_catalog.to_regclass($2)::oid, indrelid))sql",
                                                    statement.index, statement.table));
    if (!invalid.empty()) {
        throw DatabaseError{
            fmt::format("the index {0} is there but invalid, left by a build that failed; remove it "
                        "with DROP INDEX CONCURRENTLY {0}",
                        invalid.get<std::string>())};
    }
}

}  // namespace holdfast::detail
