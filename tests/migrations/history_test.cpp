#include "helpers.hpp"

namespace holdfast::testing {
namespace {

constexpr MigrationFile one{"1_a.sql", "-- migrate:up\nCREATE TABLE a ();\n-- migrate:down\nDROP TABLE a;\n"};
constexpr MigrationFile two{"2_b.sql", "-- migrate:up\nCREATE TABLE b ();\n-- migrate:down\nDROP TABLE b;\n"};
constexpr MigrationFile three{"3_c.sql", "-- migrate:up\nCREATE TABLE c ();\n-- migrate:down\nDROP TABLE c;\n"};
constexpr MigrationFile four{"4_d.sql", "-- migrate:up\nCREATE TABLE d ();\n-- migrate:down\nDROP TABLE d;\n"};

constexpr const char* flyway_table = R"sql(
    CREATE TABLE flyway_schema_history (installed_rank serial, version varchar(50), description varchar(200),
                                        type varchar(20), checksum integer, success boolean DEFAULT true);
    INSERT INTO flyway_schema_history (version, description, type, checksum) VALUES )sql";

std::string takeover_refusal(const Migrator& runner, MigrationTool tool) {
    return thrown<MigrationError>([&] { runner.baseline_from(tool); }).what();
}

}  // namespace

TEST_CASE("a named history is independent of the others in its database") {
    TestDatabase db;
    const Migrator host = migrator(db, {one, two});
    const Migrator guest = migrator(db, {{"1_c.sql", three.bytes}}, {.history = "a \"guest\""});
    CHECK(names(guest.up()) == Lines{"1_c.sql"});
    CHECK(states(host) == Lines{"1 pending", "2 pending"});
    host.up();
    CHECK(states(guest) == Lines{"1 applied"});
    guest.down();
    CHECK(states(host) == Lines{"1 applied", "2 applied"});
    CHECK(user_tables(db) == Lines{"a", "b"});
}

TEST_CASE("an edit of one character stops everything until it is accepted") {
    TestDatabase db;
    migrator(db, {{"1_a.sql", "CREATE TABLE a ();\n"}}).up();
    const Migrator runner = migrator(db, {{"1_a.sql", "CREATE TABLE x ();\n"}, two});
    CHECK_CONTAINS(failure_of_up(runner).what(), "1_a.sql has changed");
    CHECK(states(runner) == Lines{"1 changed", "2 pending"});
    CHECK(runner.validate().size() == 1);
    CHECK(names(runner.repair()) == Lines{"1_a.sql"});
    runner.up();
    CHECK(user_tables(db) == Lines{"a", "b"});
}

TEST_CASE("another file under an applied version is not called an edit, and a mere rename is no problem") {
    TestDatabase db;
    migrator(db, {one}).up();
    CHECK_CONTAINS(failure_of_up(migrator(db, {{"1_other.sql", two.bytes}})).what(), "1_other.sql is not the 1_a.sql");
    CHECK(migrator(db, {{"001_renamed.sql", one.bytes}}).validate() == Lines{});
}

TEST_CASE("a missing file is reported, and forgotten only on request") {
    TestDatabase db;
    migrator(db, {one}).up();
    const Migrator runner = migrator(db, {two});
    CHECK_CONTAINS(failure_of_up(runner).what(), "1_a.sql was applied, but is missing");
    CHECK_THROWS_AS(runner.down(), MigrationError);
    CHECK(names(migrator(db, {two}, {.allow_missing = true}).up()) == Lines{"2_b.sql"});
    CHECK(runner.repair().empty());
    CHECK(states(runner) == Lines{"1 missing", "2 applied"});
    runner.repair({.forget_missing = true});
    CHECK(states(runner) == Lines{"2 applied"});
}

TEST_CASE("older files that arrive late are pending, and applied only on request") {
    TestDatabase db;
    migrator(db, {one, four}).up();
    const Migrator runner = migrator(db, {one, two, three, four});
    CHECK(states(runner) == Lines{"1 applied", "2 pending", "3 pending", "4 applied"});
    const MigrationError error = failure_of_up(runner);
    CHECK_CONTAINS(error.what(), "2_b.sql");
    CHECK_CONTAINS(error.what(), "3_c.sql");
    CHECK(names(migrator(db, {one, two, three, four}, {.allow_out_of_order = true}).up()) ==
          Lines{"2_b.sql", "3_c.sql"});
    CHECK(names(runner.down("1")) == Lines{"3_c.sql", "2_b.sql", "4_d.sql"});
}

TEST_CASE("up and down stop at a version, and down leaves Holdfast's own schema") {
    TestDatabase db;
    const Migrator runner = migrator(db, {one, two, three});
    CHECK_THROWS_AS(runner.up("7"), UsageError);
    CHECK(names(runner.up("02")) == Lines{"1_a.sql", "2_b.sql"});
    CHECK(names(runner.down()) == Lines{"2_b.sql"});
    CHECK(names(runner.down("0")) == Lines{"1_a.sql"});
    CHECK(runner.down().empty());
    CHECK(db.value<int>("SELECT count(*) FROM holdfast.migrations") == 0);
    CHECK(db.value<int>("SELECT count(*) FROM holdfast.schema_steps") == 3);
}

TEST_CASE("down reverts nothing unless it can revert all") {
    TestDatabase db;
    const Migrator runner = migrator(db, {{"1_a.sql", "CREATE TABLE a ()"}, two});
    runner.up();
    CHECK_CONTAINS(thrown<MigrationError>([&] { runner.down("0"); }).what(), "1_a.sql: it has no down script");
    CHECK(user_tables(db) == Lines{"a", "b"});
}

TEST_CASE("dry runs, status and validate write nothing") {
    TestDatabase db;
    const Migrator dry = migrator(db, {one, two}, {.dry_run = true});
    CHECK(names(dry.up()) == Lines{"1_a.sql", "2_b.sql"});
    CHECK(names(dry.baseline("1")) == Lines{"1_a.sql"});
    CHECK(states(dry) == Lines{"1 pending", "2 pending"});
    CHECK(dry.validate() == Lines{});
    CHECK(db.value<bool>("SELECT to_regnamespace('holdfast') IS NULL"));
    migrator(db, {one, two}).up();
    CHECK(names(dry.down()) == Lines{"2_b.sql"});
    CHECK(user_tables(db) == Lines{"a", "b"});
}

TEST_CASE("a baseline records files without running them") {
    TestDatabase db;
    const Migrator runner = migrator(db, {one, two, three});
    CHECK(names(runner.baseline("2")) == Lines{"1_a.sql", "2_b.sql"});
    runner.up();
    CHECK(user_tables(db) == Lines{"c"});
}

TEST_CASE("each tool's history is taken over and left untouched") {
    struct Case {
        MigrationTool tool;
        std::string folder;
        std::string table;
        std::string history;
    };
    for (const Case& given :
         std::vector<Case>{{MigrationTool::dbmate, "dbmate", "schema_migrations",
                            "CREATE TABLE schema_migrations (version varchar); INSERT INTO schema_migrations VALUES "
                            "('001'), ('002')"},
                           {MigrationTool::golang_migrate, "golang-migrate", "schema_migrations",
                            "CREATE TABLE schema_migrations AS SELECT 2::bigint AS version, false AS dirty"},
                           {MigrationTool::goose, "goose", "goose_db_version",
                            "CREATE TABLE goose_db_version (id serial, version_id bigint, is_applied boolean);"
                            "INSERT INTO goose_db_version VALUES (1, 0, true), (2, 1, true), (3, 2, true), (5, 10, "
                            "false), (4, 10, true)"},
                           {MigrationTool::sqlx, "sqlx", "_sqlx_migrations",
                            "CREATE TABLE _sqlx_migrations AS SELECT generate_series(1, 2) AS version, true AS "
                            "success, ''::bytea AS checksum"},
                           {MigrationTool::flyway, "flyway", "flyway_schema_history",
                            std::string{flyway_table} +
                                "(NULL, '', 'SCHEMA', NULL), ('1', '', 'BASELINE', NULL), ('1.2', '', 'SQL', 0),"
                                "('1.10', '', 'SQL', 0), ('1.10', '', 'UNDO_SQL', 0)"}}) {
        CAPTURE(given.folder);
        TestDatabase db{given.history};
        const std::string everything = "SELECT xmin, * FROM " + given.table;
        const Lines before = db.rows(everything);
        const Migrator runner{db.url(), Migrations::from_folder(format_folder(given.folder))};
        CHECK(runner.baseline_from(given.tool).size() == 2);
        CHECK(states(runner).at(1).ends_with("2 applied"));
        CHECK(states(runner).at(2).ends_with("10 pending"));
        CHECK(db.rows(everything) == before);
    }
}

TEST_CASE("a takeover compares the checksums that Flyway and sqlx stored") {
    Lines notices;
    const MigratorOptions options{.on_notice = [&](const std::string& notice) { notices.push_back(notice); }};
    // The CRC-32 of "123456789" is 0xCBF43926.
    TestDatabase flyway{std::string{flyway_table} +
                        "('1', '', 'SQL', 5), (NULL, 'the same', 'SQL', -873187034), (NULL, 'edited', 'SQL', 5)"};
    CHECK(names(migrator(flyway, {{"V1.sql", ""}, {"R__the_same.sql", "1234\n56789\n"}, {"R__edited.sql", ""}}, options)
                    .baseline_from(MigrationTool::flyway)) == Lines{"V1.sql", "R__the_same.sql"});
    TestDatabase sqlx{R"(CREATE TABLE "Old" AS SELECT generate_series(1, 2) AS version, true AS success,
                                                       sha384('a\015\012') AS checksum)"};
    migrator(sqlx, {{"1_a.sql", "a\n"}, {"2_b.sql", "b\n"}}, options).baseline_from(MigrationTool::sqlx, "\"Old\"");
    CHECK(notices ==
          Lines{"V1.sql has been edited since Flyway applied it.", "2_b.sql has been edited since sqlx applied it."});
}

TEST_CASE("a history that is dirty, absent, another tool's or ahead of the folder is not taken over") {
    TestDatabase db{"CREATE TABLE schema_migrations AS SELECT 2 AS version, true AS dirty"};
    const Migrator runner = migrator(db, {one, two});
    CHECK_CONTAINS(takeover_refusal(runner, MigrationTool::golang_migrate), "Version 2 failed");
    CHECK_CONTAINS(takeover_refusal(runner, MigrationTool::dbmate), "golang-migrate's");
    CHECK_CONTAINS(takeover_refusal(runner, MigrationTool::goose), "goose_db_version");
    db.run("UPDATE schema_migrations SET version = 3, dirty = false");
    CHECK_CONTAINS(takeover_refusal(runner, MigrationTool::golang_migrate),
                   "Version 3 was applied, but its file is missing");
    CHECK(states(runner) == Lines{"1 pending", "2 pending"});
}

}  // namespace holdfast::testing
