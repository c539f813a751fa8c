#include "runner/runner_lock.hpp"

#include "history/history.hpp"

#include <holdfast/orm/detail/backoff.hpp>

#include <algorithm>

namespace holdfast::detail {
namespace {

// The first key spells "Hold"; 1 is taken by the installer of Holdfast's own schema.
constexpr const char* try_turn = "SELECT pg_catalog.pg_try_advisory_lock(1215261796, 2)";
constexpr const char* join_workers = "SELECT pg_catalog.pg_advisory_lock_shared(1215261796, 3)";
constexpr const char* workers_are_gone = "SELECT pg_catalog.pg_try_advisory_xact_lock(1215261796, 3)";

int backend_of(Connection& connection) {
    return run_once(connection, {"SELECT pg_catalog.pg_backend_pid()"}).get<int>();
}

/// Such a pooler lends one server process to two clients in turn, or several to one. A session's lock taken through it
/// would stay behind with whichever client came next.
void refuse_transaction_pooler(Connection& control, const std::string& url) {
    Connection other{url};
    const int backend = backend_of(control);
    for (int round = 0; round < 3; ++round) {
        if (backend_of(control) != backend || backend_of(other) == backend) {
            throw UsageError{
                "Cannot migrate through a pooler in transaction mode: migrations need their locks and settings to "
                "outlast a transaction. Connect to PostgreSQL directly, or through a pool in session mode."};
        }
    }
}

/// Polls, because CREATE INDEX CONCURRENTLY waits for every running statement, and so for one that waits for it.
void poll_until(Connection& control, const char* question, const std::function<void()>& on_long_wait) {
    constexpr int quick_attempts = 6;
    for (int attempt = 0; !run_once(control, {question}).get<bool>(); attempt = std::min(attempt + 1, 20)) {
        if (attempt == quick_attempts) {
            on_long_wait();
        }
        back_off(attempt);
    }
}

}  // namespace

RunnerLock::RunnerLock(Connection& control, const std::string& url, const MigratorOptions& options)
    : control_{&control} {
    refuse_transaction_pooler(control, url);
    watch_for_disconnect(control);
    run_once(control, {"SET idle_session_timeout = 0"});
    poll_until(control, try_turn, [&] { notify(options, "Waiting for another runner to finish."); });
    poll_until(control, workers_are_gone,
               [&] { notify(options, "Waiting for the server to end the work of an earlier runner."); });
}

void RunnerLock::enlist(Connection& worker) const {
    run_once(worker, {join_workers});
    backend_of(*control_);  // if it still answers, no other runner can have started before the worker joined
}

void watch_for_disconnect(Connection& connection) {
    for (const char* setting : {"SET tcp_keepalives_idle = 10", "SET tcp_keepalives_interval = 5",
                                "SET tcp_keepalives_count = 4", "SET client_connection_check_interval = 250"}) {
        run_once(connection, {setting});
    }
}

void notify(const MigratorOptions& options, const std::string& notice) {
    if (options.on_notice) {
        options.on_notice(notice);
    }
}

}  // namespace holdfast::detail
