#include "helpers.hpp"

#include <holdfast/holdfast.hpp>

#include <fmt/core.h>

namespace holdfast::testing {
namespace {

/// Each finding as its file, line, level and kind, such as "1_a.sql:2 error blocks".
Lines findings_in(const MigrationCheck& check) {
    const std::array levels{"error", "warning", "accepted"};
    const std::array kinds{"blocks", "breaks", "drafts", "fails", "not_rehearsed"};
    Lines lines;
    for (const CheckedStatement& statement : check.statements) {
        for (const CheckedStatement::Finding& finding : statement.findings) {
            lines.push_back(fmt::format("{}:{} {} {}", statement.file, statement.line,
                                        levels.at(static_cast<std::size_t>(finding.level)),
                                        kinds.at(static_cast<std::size_t>(finding.kind))));
        }
    }
    return lines;
}

Lines scratch_databases(TestDatabase& db) {
    return db.rows("SELECT datname FROM pg_database WHERE datname LIKE 'holdfast_check%' ORDER BY 1");
}

std::string refusal_of_check(const Migrator& runner, const CheckOptions& options = {}) {
    return thrown<MigrationError>([&] { runner.check(options); }).what();
}

struct Crew {
    std::int64_t id{};
    std::string role{};
};

struct Vessel {
    std::int64_t id{};
    std::string name{};
    std::vector<Crew> crew{};
};

}  // namespace

TEST_CASE("a check tells each statement's line, lock and work, and the real table's size") {
    TestDatabase db{R"sql(
        CREATE SCHEMA port;
        CREATE TABLE port."Log" (n int) PARTITION BY RANGE (n);
        CREATE TABLE port.rest PARTITION OF port."Log" DEFAULT;
        INSERT INTO port."Log" SELECT generate_series(1, 500); ANALYZE port.rest)sql"};
    db.run("ALTER DATABASE " + db.name() + " SET search_path = port");
    const MigrationFile applied{"1_a.sql", "CREATE TABLE t (a int)"};
    migrator(db, {applied}).up();
    const Migrator runner =
        migrator(db, {applied,
                      {"2_b.sql", "SET work_mem = '5MB';\nALTER TABLE t ADD b int;\n\nALTER TABLE t ADD c int"},
                      {"3_c.sql", "CREATE INDEX ON \"Log\" (n)"}});
    const MigrationCheck check = runner.check();
    Lines tables;
    for (const CheckedStatement& statement : check.statements) {
        for (const CheckedStatement::Table& table : statement.tables) {
            tables.push_back(fmt::format("{} {} {} {} {} {}", statement.line, table.name, table.lock,
                                         static_cast<int>(table.work), table.rows.value(), table.bytes.value() > 0));
        }
    }
    CHECK(tables == Lines{"2 port.t ACCESS EXCLUSIVE 0 0 false", "4 port.t ACCESS EXCLUSIVE 0 0 false",
                          "1 port.Log SHARE 0 500 true", "1 port.rest SHARE 1 500 true"});
    CHECK_FALSE(check.passed());
    CHECK(runner.check({.to = "2"}).passed());
    CHECK(states(runner) == Lines{"1 applied", "2 pending", "3 pending"});
    CHECK(scratch_databases(db) == Lines{});
}

TEST_CASE("what the run made is exempt, a name that comes back is not lost, and a comment accepts one statement") {
    TestDatabase db{R"sql(
        CREATE TYPE rig AS ENUM ('sloop');
        CREATE TABLE t (id serial PRIMARY KEY, a int, b int, c int, d int);
        CREATE VIEW v AS SELECT id, a FROM t;
        CREATE MATERIALIZED VIEW m AS SELECT id FROM t; CREATE UNIQUE INDEX ON m (id);
        CREATE FUNCTION f() RETURNS int RETURN 1)sql"};
    const MigrationCheck check =
        migrator(
            db,
            {{"1_made.sql", "CREATE TABLE n (a int, b int); ALTER TABLE t ADD e int"},
             {"2_exempt.sql",
              "CREATE INDEX ON n (a); ALTER TABLE n ALTER a TYPE text, DROP b; DROP TABLE n; ALTER TABLE t DROP e"},
             {"3_again.sql",
              "DROP VIEW v; CREATE VIEW v AS SELECT a, id FROM t; DROP FUNCTION f; CREATE FUNCTION f() RETURNS "
              "text RETURN ''"},
             {"4_undone.sql", "BEGIN; ALTER TABLE t DROP b; ROLLBACK; REFRESH MATERIALIZED VIEW CONCURRENTLY m"},
             {"5_accept.sql",
              "-- holdfast:accept unused\nALTER TABLE t DROP b;\nALTER TABLE t DROP c; -- holdfast:accept\nALTER "
              "TABLE t DROP d;"},
             {"6_names.sql",
              "ALTER TYPE rig RENAME VALUE 'sloop' TO 'yawl';\nDROP FUNCTION f;\nREFRESH MATERIALIZED VIEW m"},
             {"7_rows.sql",
              "UPDATE t SET a = 0 WHERE a IS NULL;\nUPDATE t SET a = (SELECT 1 WHERE id > 0);\n"
              "WITH one AS (SELECT 1 WHERE true) UPDATE t /* where */ SET a = 1;\nCREATE ROLE app PASSWORD 'hush'"}})
            .check();
    CHECK(findings_in(check) == Lines{"5_accept.sql:2 accepted breaks", "5_accept.sql:3 accepted breaks",
                                      "5_accept.sql:4 error breaks", "6_names.sql:1 error breaks",
                                      "6_names.sql:2 error breaks", "6_names.sql:3 error blocks",
                                      "7_rows.sql:1 warning blocks", "7_rows.sql:2 error blocks",
                                      "7_rows.sql:3 error blocks", "7_rows.sql:4 warning not_rehearsed"});
    CHECK(check.statements.back().sql == "CREATE ROLE app PASSWORD ...");
}

TEST_CASE("a rehearsal changes nothing outside the scratch database") {
    TestDatabase db{"CREATE EXTENSION postgres_fdw; CREATE TABLE t (n int)"};
    const std::string far = fmt::format(
        "CREATE SERVER here FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '{}', dbname '{}');"
        "CREATE USER MAPPING FOR PUBLIC SERVER here; CREATE FOREIGN TABLE far (n int) SERVER here OPTIONS (table_name "
        "'t');\n"
        "INSERT INTO far VALUES (1);\nINSERT INTO far VALUES (2)",
        db.value("SHOW unix_socket_directories"), db.name());
    Migrations migrations = files(
        {{"V1.sql",
          "CREATE ROLE rehearsed;\nDO $$ BEGIN EXECUTE 'CREATE RO' || 'LE hidden'; END $$;\n"
          "GRANT SELECT ON t TO rehearsed;\nALTER DATABASE ${flyway:database} SET work_mem = '5MB';\n"
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${flyway:database}';"},
         {"2_a.sql",
          "-- no-transaction\nCREATE DATABASE rehearsed;\nDO $$ BEGIN CREATE ROLE kept; COMMIT; END $$;\nVACUUM FULL;"},
         {"3_far.sql", far}});
    migrations.add({"4", "step", [](SystemTransaction&) { FAIL("a C++ step ran"); }});
    const std::string shared =
        "SELECT (SELECT count(*) FROM pg_roles), (SELECT count(*) FROM pg_db_role_setting), (SELECT count(*) FROM t), "
        "(SELECT count(*) FROM pg_database), pg_relation_filenode('pg_authid')";
    const Lines before = db.rows(shared);
    CHECK(findings_in(Migrator{db.url(), migrations}.check()) ==
          Lines{"V1.sql:1 warning not_rehearsed", "V1.sql:2 warning not_rehearsed", "V1.sql:3 warning not_rehearsed",
                "V1.sql:4 warning not_rehearsed", "V1.sql:5 warning not_rehearsed", "2_a.sql:2 warning not_rehearsed",
                "2_a.sql:3 warning not_rehearsed", "2_a.sql:4 error blocks", "3_far.sql:2 warning not_rehearsed",
                "3_far.sql:3 warning not_rehearsed", "step:0 warning not_rehearsed"});
    CHECK(db.rows(shared) == before);
}

TEST_CASE("a statement that fails ends the check, unless it only lacks rows") {
    TestDatabase db{
        "CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE c (p int REFERENCES p); INSERT INTO p VALUES (1)"};
    const MigrationCheck check = migrator(db, {{"1_a.sql",
                                                "INSERT INTO c VALUES (1);\nSELECT 1 / 0; -- holdfast:accept\nCREATE "
                                                "INDEX CONCURRENTLY ON c (p);\nDROP TABLE c"},
                                               {"2_b.sql", "DROP TABLE c"}})
                                     .check();
    CHECK(findings_in(check) ==
          Lines{"1_a.sql:1 warning not_rehearsed", "1_a.sql:2 accepted fails", "1_a.sql:3 error fails"});
    CHECK_CONTAINS(check.statements.back().findings.at(0).problem, "cannot run inside a transaction");
    CHECK(scratch_databases(db) == Lines{});
}

TEST_CASE("a check counts the suspended drafts that use a column") {
    TestDatabase db{R"sql(
        CREATE TABLE vessels (id bigint PRIMARY KEY, name varchar(9) NOT NULL, unmapped int);
        CREATE TABLE crew (id bigint PRIMARY KEY, vessel bigint NOT NULL REFERENCES vessels, role text NOT NULL);
        INSERT INTO vessels VALUES (1, 'Tern'))sql"};
    Model model;
    model.entity<Vessel>("vessels")
        .key(&Vessel::id, "id")
        .column(&Vessel::name, "name")
        .children(&Vessel::crew, "crew", "vessel",
                  [](auto& crew) { crew.key(&Crew::id, "id").column(&Crew::role, "role"); });
    Database database{db.url(), model};
    for (const char* user : {"ann", "bob", "expired", "damaged"}) {
        auto transaction = database.begin(user);
        transaction.edit<Vessel>(1).name = user;
        static_cast<void>(transaction.suspend());
    }
    db.run(
        "UPDATE holdfast.drafts SET expires_at = now() WHERE user_name = 'expired';"
        "UPDATE holdfast.drafts SET content = '{' WHERE user_name = 'damaged'");
    const MigrationCheck check = migrator(db, {{"1_a.sql",
                                                "ALTER TABLE vessels ALTER name TYPE text;\n"
                                                "ALTER TABLE crew DROP role; -- holdfast:accept\n"
                                                "ALTER TABLE vessels DROP unmapped; -- holdfast:accept"}})
                                     .check();
    CHECK(findings_in(check) == Lines{"1_a.sql:1 warning drafts", "1_a.sql:2 accepted breaks",
                                      "1_a.sql:2 warning drafts", "1_a.sql:3 accepted breaks"});
    CHECK(check.statements.at(1).findings.at(1).problem ==
          "2 suspended drafts use the column public.crew.role, which it drops.");
    CHECK(check.passed());
}

TEST_CASE("a role that may not create a database is told so, and can name an empty one") {
    TestDatabase db{"CREATE ROLE checker LOGIN"};
    TestDatabase scratch{"GRANT ALL ON SCHEMA public TO checker"};
    db.run(
        fmt::format("GRANT ALL ON SCHEMA public TO checker; GRANT ALL ON DATABASE {} TO checker; SET ROLE checker;"
                    "CREATE TYPE rig AS ENUM (); CREATE TABLE t (id serial, rig rig); CREATE VIEW v AS TABLE t;"
                    "CREATE FUNCTION f(rig) RETURNS int RETURN 1; RESET ROLE",
                    scratch.name()));
    const std::string as_checker = "&user=checker&password=it%27s";
    const Migrator runner{db.url() + as_checker, files({{"1_a.sql", "CREATE SCHEMA more; CREATE INDEX ON t (id)"}})};
    CHECK_CONTAINS(refusal_of_check(runner), "--scratch-url");
    const CheckOptions options{.scratch_url = scratch.url() + as_checker};
    for (int round = 0; round < 2; ++round) {
        CHECK(findings_in(runner.check(options)) == Lines{"1_a.sql:1 error blocks"});
    }
    CHECK(scratch.rows(
              "SELECT oid FROM pg_type WHERE oid >= 16384 UNION SELECT oid FROM pg_namespace WHERE oid >= 16384") ==
          Lines{});

    CHECK_CONTAINS(refusal_of_check(runner, {.scratch_url = db.url()}), "the real one");
    scratch.run("CREATE TABLE precious ()");
    CHECK_CONTAINS(refusal_of_check(runner, options), "not empty, but has the table public.precious");
    CHECK(user_tables(scratch) == Lines{"precious"});
}

TEST_CASE("a check that cannot copy the schema leaves no database, and removes what a killed one left") {
    TestDatabase db;
    const std::string in_use = "holdfast_check_" + db.value("SELECT pg_backend_pid()") + "_0000000a";
    db.run("CREATE DATABASE " + in_use);
    db.run("CREATE DATABASE holdfast_check_0_0000000b");
    CHECK_CONTAINS(refusal_of_check(migrator(db, {{"1_a.sql", ""}}), {.pg_dump = "/absent/pg_dump"}),
                   "/absent/pg_dump: No such file");
    CHECK(scratch_databases(db) == Lines{in_use});
    db.run("DROP DATABASE " + in_use);
}

}  // namespace holdfast::testing
