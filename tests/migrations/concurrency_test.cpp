#include "helpers.hpp"

#include <holdfast/testing/child_process.hpp>
#include <holdfast/testing/shared_memory.hpp>
#include <holdfast/testing/wait.hpp>

#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <list>

namespace holdfast::testing {
namespace {

/// Applies the files in another process, whose output holds the notices.
ChildProcess up_elsewhere(const TestDatabase& db, std::initializer_list<MigrationFile> list) {
    const auto print = [](const std::string& notice) { std::cerr << notice << '\n'; };
    return ChildProcess{[&] { migrator(db, list, {.on_notice = print}).up(); }};
}

// Until the test opens the gate, a file stays in this statement. It waits for no lock, so no timeout ends it.
constexpr const char* closed_gate = R"sql(
    CREATE TABLE gate ();
    CREATE FUNCTION pass_gate() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
        WHILE NOT EXISTS (SELECT FROM gate) LOOP PERFORM pg_sleep(0.01); END LOOP;
    END $$)sql";

void wait_at_gate(TestDatabase& db) {
    wait_until("a runner at the gate", [&] {
        return db.value<bool>(
            "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'");
    });
}

void open_gate(TestDatabase& db) {
    db.run("INSERT INTO gate DEFAULT VALUES");
}

}  // namespace

TEST_CASE("runners that start together on an empty database apply each file once") {
    TestDatabase db;
    constexpr int count = 6;
    ProcessBarrier start{count};
    std::list<ChildProcess> runners;
    for (int index = 0; index < count; ++index) {
        runners.emplace_back([&] {
            start.arrive_and_wait();
            migrator(db, {{"1_a.sql", "CREATE TABLE a (n int)"},
                          {"2_b.sql", "-- no-transaction\nINSERT INTO a VALUES (2)"},
                          {"3_c.sql", "INSERT INTO a VALUES (3)"}})
                .up();
        });
    }
    for (ChildProcess& runner : runners) {
        CHECK(runner.wait() == 0);
    }
    CHECK(db.rows("SELECT n FROM a ORDER BY n") == Lines{"2", "3"});
}

TEST_CASE("a waiting runner does not hold up concurrent index builds") {
    TestDatabase db{closed_gate};
    db.run("CREATE TABLE t (a int, b int)");
    const MigrationFile file{"1_a.sql",
                             "-- no-transaction\nSELECT pass_gate();"
                             "CREATE INDEX CONCURRENTLY ON t (a); CREATE INDEX CONCURRENTLY ON t (b);"};
    ChildProcess first = up_elsewhere(db, {file});
    wait_at_gate(db);
    ChildProcess second = up_elsewhere(db, {file});
    second.wait_for_output("Waiting for another runner");
    open_gate(db);
    CHECK(first.wait() == 0);
    CHECK(second.wait() == 0);
    CHECK(db.rows("SELECT indisvalid FROM pg_index WHERE indrelid = 't'::regclass") == Lines{"t", "t"});
}

TEST_CASE("a runner that is killed in the middle of a statement blocks nobody") {
    TestDatabase db{closed_gate};
    ChildProcess killed = up_elsewhere(db, {{"1_a.sql", "CREATE TABLE a (); SELECT pass_gate()"}});
    wait_at_gate(db);
    killed.signal();
    ChildProcess next = up_elsewhere(db, {{"1_a.sql", "CREATE TABLE a ()"}});
    wait_until("the next runner to end", [&] { return !next.running(); });
    CHECK(next.wait() == 0);
    CHECK(user_tables(db) == Lines{"a", "gate"});
}

TEST_CASE("a runner that is killed outside a transaction leaves its file partly applied") {
    TestDatabase db{closed_gate};
    const MigrationFile file{"1_a.sql", "-- no-transaction\nCREATE TABLE a (); SELECT pass_gate()"};
    ChildProcess killed = up_elsewhere(db, {file});
    wait_at_gate(db);
    killed.signal();
    CHECK_CONTAINS(failure_of_up(migrator(db, {file})).what(), "1_a.sql is partly applied");
}

TEST_CASE("a runner that loses its turn finishes its file alone, and starts no other") {
    TestDatabase db{closed_gate};
    const MigrationFile slow{"1_a.sql", "CREATE TABLE a (); SELECT pass_gate()"};
    const MigrationFile later{"2_b.sql", "CREATE TABLE b ()"};
    ChildProcess first = up_elsewhere(db, {slow, later});
    wait_at_gate(db);
    db.run(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_locks JOIN pg_stat_activity USING (pid) "
        "WHERE datname = current_database() AND locktype = 'advisory' AND mode = 'ExclusiveLock'");
    ChildProcess second = up_elsewhere(db, {slow});
    second.wait_for_output("the work of an earlier runner");
    open_gate(db);
    CHECK(first.wait() == 1);
    CHECK(second.wait() == 0);
    CHECK(user_tables(db) == Lines{"a", "gate"});
}

TEST_CASE("DDL that waits for a table lets other queries pass, and gets its turn later") {
    for (const char* text : {"INSERT INTO t VALUES (1); ALTER TABLE t ADD b int",
                             "SET lock_timeout = 0; INSERT INTO t VALUES (1); ALTER TABLE t ADD b int",
                             "-- no-transaction\nRESET ALL; INSERT INTO t VALUES (1); ALTER TABLE t ADD b int"}) {
        TestDatabase db{"CREATE TABLE t (a int); SET statement_timeout = '20s'"};
        PlainConnection report = db.connect();
        report.run("BEGIN; TABLE t");
        ChildProcess runner = up_elsewhere(db, {{"1_a.sql", text}});
        db.wait_for_blocked();
        db.run("INSERT INTO t VALUES (2)");
        runner.wait_for_output("gave up waiting for a lock");
        report.run("COMMIT");
        CHECK(runner.wait() == 0);
        CHECK(db.rows("SELECT a, b FROM t ORDER BY a") == Lines{"1|NULL", "2|NULL"});
    }
}

TEST_CASE("DDL that never gets its lock fails in the end, and leaves nothing") {
    using namespace std::chrono_literals;
    TestDatabase db{"CREATE TABLE t (a int)"};
    PlainConnection report = db.connect();
    report.run("BEGIN; TABLE t");
    const Migrator runner = migrator(db, {{"1_a.sql", "CREATE TABLE u ();\nALTER TABLE t ADD b int"}},
                                     {.lock_timeout = 5ms, .retry_for = 20ms});
    const MigrationError error = failure_of_up(runner);
    CHECK(error.line() == 2);
    CHECK_CONTAINS(error.what(), "holds a lock");
    CHECK(user_tables(db) == Lines{"t"});
}

TEST_CASE("a concurrent index build outwaits an open transaction") {
    TestDatabase db{"CREATE TABLE t (a int)"};
    PlainConnection writer = db.connect();
    writer.run("BEGIN; INSERT INTO t VALUES (1)");
    ChildProcess runner{[&] {
        migrator(db, {{"V1.sql", "CREATE INDEX CONCURRENTLY ON t (a)"}},
                 {.lock_timeout = std::chrono::milliseconds{20}})
            .up();
    }};
    wait_until("a wait beyond the lock timeout", [&] {
        return !runner.running() ||
               db.value<bool>("SELECT count(*) > 0 FROM pg_locks WHERE waitstart < now() - interval '100 ms'");
    });
    writer.run("COMMIT");
    CHECK(runner.wait() == 0);
}

TEST_CASE("a pooler in transaction mode is refused, and one in session mode works") {
    TestDatabase db;
    const TemporaryFolder folder;
    std::filesystem::permissions(folder.path(), std::filesystem::perms::all);
    const std::string server =
        "host=" + db.value("SHOW unix_socket_directories") + " user=postgres dbname=" + db.name();
    const std::string settings = folder.write(
        "pgbouncer.ini",
        "[databases]\nby_transaction = " + server + " pool_mode=transaction\nby_session = " + server +
            " pool_mode=session\n[pgbouncer]\nauth_type = any\nlisten_port = 6432\nunix_socket_dir = " + folder.path() +
            (geteuid() == 0 ? "\nuser = postgres\n" : "\n"));
    ChildProcess pooler{Command{{"/usr/sbin/pgbouncer", settings}}};
    pooler.wait_for_output("process up");
    const auto through = [&](const std::string& pool) {
        return Migrator{"port=6432 user=postgres host=" + folder.path() + " dbname=" + pool,
                        files({{"1_a.sql", "CREATE TABLE a ()"}})};
    };
    CHECK_CONTAINS(thrown<UsageError>([&] { through("by_transaction").up(); }).what(), "transaction mode");
    CHECK(through("by_session").up().size() == 1);
    CHECK(through("by_transaction").up().empty());
    CHECK(states(through("by_transaction")) == Lines{"1 applied"});
}

}  // namespace holdfast::testing
