#include <holdfast/orm/detail/limits.hpp>
#include <holdfast/orm/detail/stalls.hpp>
#include <holdfast/orm/pool.hpp>

#include <cstdint>

namespace holdfast::detail {
namespace {

// The first half of an advisory lock that only marks its holder. It spells "HFST".
constexpr std::int32_t stall_class = 0x48465354;

// A role sees the state of its own backends only, and may end just those.
constexpr const char* end_stalled_sql = R"sql(
WITH activity AS MATERIALIZED (SELECT * FROM pg_catalog.pg_stat_activity WHERE datname = pg_catalog.current_database()),
silent AS MATERIALIZED (
    SELECT pid, state = 'active' AS in_batch FROM activity
    WHERE wait_event IN ('ClientRead', 'ClientWrite') AND xact_start IS NOT NULL
      AND state_change < pg_catalog.clock_timestamp() - $1::int8 * interval '1 ms' * CASE state WHEN 'active' THEN 1 ELSE 3 END)
SELECT pg_catalog.pg_terminate_backend(pid) FROM silent s
WHERE EXISTS (SELECT FROM activity w WHERE w.wait_event_type = 'Lock' AND s.pid = ANY (pg_catalog.pg_blocking_pids(w.pid)))
  AND EXISTS (
    SELECT FROM pg_catalog.pg_locks l LEFT JOIN pg_catalog.pg_class c ON c.oid = l.relation
    WHERE l.pid = s.pid AND (l.locktype = 'advisory' AND l.classid = $2::int4::oid AND l.objsubid = 2
        OR s.in_batch AND l.mode = 'RowExclusiveLock' AND c.relnamespace = pg_catalog.to_regnamespace('holdfast')
           AND c.relname IN ('attempts', 'receipts', 'drafts', 'locks', 'lock_turns'))))sql";

}  // namespace

void end_stalled_backends(const std::string& url, const Timeouts& timeouts) {
    const DeadlineScope deadline{std::chrono::seconds{1}};
    Pool own{url, {.size = 1, .timeouts = {.connect = timeouts.connect, .stalled = {}}}};
    own.attempt(
        {.statements = {{end_stalled_sql, {to_value(bounded(timeouts.stalled).count()), to_value(stall_class)}, false}},
         .keeps_session = true});
}

Statement accept_stall_limit() {
    return sql("SELECT pg_catalog.pg_advisory_xact_lock_shared($1, 0)", stall_class);
}

}  // namespace holdfast::detail
