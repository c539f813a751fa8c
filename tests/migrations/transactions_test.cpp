#include "helpers.hpp"

#include <holdfast/orm/system_transaction.hpp>
#include <holdfast/testing/relay.hpp>

namespace holdfast::testing {

TEST_CASE("a failed file names its line, leaves nothing, and needs no repair") {
    TestDatabase db;
    const MigrationFile first{"1_a.sql", "CREATE TABLE a ()"};
    const Migrator runner =
        migrator(db, {first, {"2_b.sql", "CREATE TABLE b ();\n\nSELECT 'ææææææææææææ',\nn\nFROM elsewhere;\n"}});
    const MigrationError error = failure_of_up(runner);
    CHECK_CONTAINS(error.what(), "2_b.sql, line 5: relation \"elsewhere\" does not exist");
    CHECK(error.stored() == Stored::no);
    CHECK(error.facts().sqlstate == "42P01");
    CHECK(user_tables(db) == Lines{"a"});
    CHECK(states(runner) == Lines{"1 applied", "2 pending"});

    db.run("CREATE TABLE elsewhere (n int)");
    CHECK(names(runner.up()) == Lines{"2_b.sql"});
}

TEST_CASE("a file shares its transaction with its history row, also when it has its own BEGIN and COMMIT") {
    TestDatabase db;
    migrator(db, {{"1_a.sql", "CREATE TABLE a AS SELECT current_setting('transaction_isolation')"},
                  {"2_b.sql",
                   "SET work_mem = '5MB'; BEGIN ISOLATION LEVEL SERIALIZABLE; SAVEPOINT s; ROLLBACK TO s; RELEASE s;"
                   "INSERT INTO a SELECT current_setting('transaction_isolation'); END;"}})
        .up();
    CHECK(db.rows("SELECT m.version, a.* FROM a JOIN holdfast.migrations m ON m.xmin = a.xmin ORDER BY 1") ==
          Lines{"1|read committed", "2|serializable"});
}

TEST_CASE("a file with several transactions runs as written") {
    TestDatabase db{"CREATE TYPE rig AS ENUM ()"};
    const Migrator runner = migrator(
        db, {{"1_a.sql",
              "BEGIN; ALTER TYPE rig ADD VALUE 'yawl'; COMMIT; BEGIN; CREATE TABLE a AS SELECT 'yawl'::rig; COMMIT;"},
             {"2_b.sql", "COMMIT; CREATE INDEX CONCURRENTLY ON a (rig); BEGIN;"},
             {"3_c.sql", "BEGIN; CREATE TABLE b (); COMMIT;\nBEGIN; CREATE TABLE c (); SELECT 1 / 0; COMMIT;"}});
    CHECK_CONTAINS(failure_of_up(runner).what(), "partly applied");
    CHECK(user_tables(db) == Lines{"a", "b"});
    CHECK(states(runner) == Lines{"1 applied", "2 applied", "3 partly applied"});
}

TEST_CASE("a statement that needs no transaction is told the mark for its file's form") {
    TestDatabase db;
    CHECK_CONTAINS(failure_of_up(migrator(db, {{"1_a.sql", "VACUUM"}})).what(), "-- no-transaction");
    CHECK_CONTAINS(failure_of_up(migrator(db, {{"1_a.sql", "-- migrate:up\nVACUUM"}})).what(), "transaction:false");
}

TEST_CASE("outside a transaction, a failure before any work is not called partly applied") {
    TestDatabase db;
    const Migrator runner = migrator(db, {{"1_a.sql", "-- no-transaction\nSET work_mem = '5MB'; CREATE TABEL a ()"}});
    CHECK(failure_of_up(runner).stored() == Stored::no);
    CHECK(states(runner) == Lines{"1 pending"});
}

TEST_CASE("a file is not recorded as done while its index is invalid") {
    TestDatabase db{R"(CREATE TABLE "T" (n int); INSERT INTO "T" VALUES (1), (1))"};
    const Migrator runner = migrator(
        db,
        {{"1_a.sql", "-- no-transaction\nCREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS T_n ON public.\"T\" (n);"}});
    const MigrationError error = failure_of_up(runner);
    CHECK_CONTAINS(error.what(), "partly applied");
    CHECK(error.stored() == Stored::unknown);

    db.run(R"(DELETE FROM "T")");
    CHECK_CONTAINS(failure_of_up(runner).what(), "1_a.sql is partly applied");
    CHECK(runner.validate().size() == 1);
    CHECK_THROWS_AS(runner.repair({.finished = true}), MigrationError);
    runner.repair();
    CHECK_CONTAINS(failure_of_up(runner).what(), "DROP INDEX CONCURRENTLY t_n");
    CHECK(states(runner) == Lines{"1 partly applied"});

    db.run("DROP INDEX t_n");
    runner.repair();
    runner.up();
    CHECK(states(runner) == Lines{"1 applied"});
}

TEST_CASE("repair records whether half-done work was undone or finished, in both directions") {
    TestDatabase db;
    const std::string_view half = "-- no-transaction\nSELECT 1; SELECT 1 / 0";
    const Migrator runner = migrator(db, {{"1_a.up.sql", half}, {"1_a.down.sql", half}});
    failure_of_up(runner);
    runner.repair({.finished = true});
    CHECK(states(runner) == Lines{"1 applied"});
    CHECK_CONTAINS(thrown<MigrationError>([&] { runner.down(); }).what(), "partly reverted");
    runner.repair();
    CHECK(states(runner) == Lines{"1 applied"});
    CHECK_THROWS_AS(runner.down(), MigrationError);
    runner.repair({.finished = true});
    CHECK(states(runner) == Lines{"1 pending"});
}

TEST_CASE("a lost answer to COMMIT is not called a rollback") {
    TestDatabase db;
    Relay relay{db.url()};
    const Migrator runner{relay.url(),
                          files({{"1_a.sql", ""}, {"2_b.sql", "CREATE TABLE b ()"}}),
                          {.on_change = [&](const MigrationChange&) { relay.cut_after("COMMIT"); }}};
    CHECK(failure_of_up(runner).stored() == Stored::unknown);
    CHECK(states(runner) == Lines{"1 applied", "2 applied"});
}

TEST_CASE("a C++ step runs among the files, in the transaction of its history row") {
    TestDatabase db;
    bool fails = true;
    Migrations migrations = files({{"1_a.sql", "CREATE TABLE a (n int)"}, {"3_c.sql", "UPDATE a SET n = n + 1"}});
    migrations.add({.version = "2", .name = "fill a", .up = [&](SystemTransaction& transaction) {
                        transaction.execute(sql("INSERT INTO a VALUES ($1)", 41));
                        transaction.execute({"SET ROLE pg_monitor"});
                        if (fails) {
                            throw std::runtime_error{"no rate for NOK"};
                        }
                    }});
    const Migrator runner{db.url(), migrations};
    CHECK_CONTAINS(failure_of_up(runner).what(), "Cannot apply fill a: no rate for NOK");
    CHECK(states(runner) == Lines{"1 applied", "2 pending", "3 pending"});
    fails = false;
    runner.up();
    CHECK(db.rows("TABLE a") == Lines{"42"});
    CHECK_THROWS_AS(migrations.add({"02", "again", [](SystemTransaction&) {}}), UsageError);
}

TEST_CASE("a C++ step that commits is reported, and does not run twice") {
    TestDatabase db;
    const Migrator runner{db.url(), Migrations{}.add({"1", "eager", [](SystemTransaction& own) { own.commit(); }})};
    CHECK(failure_of_up(runner).stored() == Stored::unknown);
    CHECK(runner.up().empty());
}

}  // namespace holdfast::testing
