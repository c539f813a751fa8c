// A file must do what it does under the tool that it was written for.
#include "helpers.hpp"

namespace holdfast::testing {
namespace {

/// Applies a file in which each `@` notes its transaction, and returns their numbers, such as "1 1 2".
std::string transactions_in(TestDatabase& db, std::string_view name, std::string_view text) {
    db.run("DROP SCHEMA IF EXISTS holdfast CASCADE; DROP TABLE IF EXISTS seen; CREATE TABLE seen (n serial, id xid8)");
    std::string filled;
    for (const char character : text) {
        filled += character == '@' ? "INSERT INTO seen (id) VALUES (pg_current_xact_id());" : std::string{character};
    }
    migrator(db, {{name, filled}}).up();
    return db.value(
        "SELECT string_agg(r::text, ' ' ORDER BY n) FROM (SELECT n, dense_rank() OVER (ORDER BY id) r FROM seen) s");
}

std::string problems_of(const TestDatabase& db, std::initializer_list<MigrationFile> list) {
    const Lines problems = migrator(db, list).validate();
    return problems.empty() ? "" : problems.front();
}

}  // namespace

TEST_CASE("a comment that looks like a down mark keeps the SQL under it from running") {
    TestDatabase db;
    for (const std::string mark :
         {"-- migrate:down;", "--- migrate:down", "/* migrate:down */", "-- migrate_down", "-- migration:down",
          "-- goose Down", "-- Down Migration", "---- down migration for piers", "-- Down",
          "-- ==== DOWN ====", "-- //@UNDO", "-- !Downs", "-- +micrate Down", "-- rambler down", "-- downgrade --",
          "-- down.sql --", "-- Rollback", "-- Down\n-- gone;"}) {
        CAPTURE(mark);
        for (const std::string top : {"-- piers\n", "-- migrate:up\n", "-- +goose Up\n"}) {
            CHECK_CONTAINS(
                problems_of(db, {{"1_a.sql", top + "CREATE TABLE piers ();\n" + mark + "\nDROP TABLE piers;"}}),
                "1_a.sql, line 3");
        }
    }
    CHECK_CONTAINS(problems_of(db, {{"1_a.sql", "-- Down Migration\nDROP TABLE a;\n-- Up Migration\nSELECT;"}}),
                   "line 1");
    CHECK_CONTAINS(problems_of(db, {{"1_a.sql", "-- migrate:up\n-- migrate:down\n-- migrate:up;\nSELECT;"}}), "line 3");
}

TEST_CASE("a comment that only speaks of going down is a comment") {
    TestDatabase db;
    for (const char* text : {"SELECT 1;\n-- round down\nSELECT 2;", "SELECT 1, -- down\n2; -- down\nSELECT 3;",
                             "SELECT 1;\n-- Down\n-- DROP TABLE a;", "BEGIN;\n-- ROLLBACK;\nCOMMIT;",
                             "SELECT 1;\n-- Rollback:\n--   DROP TABLE a;\nSELECT 2;", "-- Revert\nSELECT 1;",
                             "SELECT '\n-- Down\n'; SELECT 2;"}) {
        CHECK(problems_of(db, {{"1_a.sql", text}}) == "");
    }
    const Migrator runner =
        migrator(db, {{"1_a.up.sql", "CREATE TABLE a ()"},
                      {"1_a.down.sql", "-- Down Migration\nDROP TABLE a"},
                      {"2_b.sql", "--+gooseUp\nCREATE TABLE b ();\n---- +goose Down ----\nDROP TABLE b;"}});
    runner.up();
    CHECK(user_tables(db) == Lines{"a", "b"});
    runner.down("0");
    CHECK(user_tables(db) == Lines{});
}

TEST_CASE("statements share the transactions that their tool gives them") {
    TestDatabase db;
    CHECK(transactions_in(db, "1_a.sql", "-- migrate:up\n@@\n-- migrate:down\n-- migrate:up\n@@") == "1 1 2 2");
    CHECK(transactions_in(db, "1_a.sql",
                          "-- migrate:up\n@@\n-- migrate:down\n-- migrate:up transaction:false\nVACUUM seen;") ==
          "1 1");
    CHECK(transactions_in(db, "1_a.sql", "-- migrate:up transaction:false\n@@ COMMIT; @@") == "1 1 2 2");
    CHECK(transactions_in(db, "1_a.sql", "-- migrate:up transaction:false\n@ VACUUM seen; @") == "1 2");
    CHECK(transactions_in(db, "1_a.sql", "-- migrate:up\n@ BEGIN; @") == "1 1");
    CHECK(transactions_in(db, "1_a.up.sql", "@ BEGIN; @ COMMIT; @@") == "1 1 2 2");
    CHECK(transactions_in(db, "V1__a.sql", "@ COMMIT; @@") == "1 2 2");
    CHECK(transactions_in(db, "V1__a.sql", "@@ VACUUM seen;") == "1 2");
    CHECK(transactions_in(db, "1_a.sql", "-- +goose Up\n@@ COMMIT;\n@\n@\nBEGIN;") == "1 1 2 3");
    CHECK(transactions_in(db, "1_a.sql",
                          "-- +goose NO TRANSACTION\n-- +goose Up\n@\n-- +goose StatementBegin\n@\n@\n"
                          "-- +goose StatementEnd\n@\n@") == "1 2 2 3 4");
    CHECK(transactions_in(db, "1_a.sql", "-- no-transaction, for speed\n@@") == "1 2");
    CHECK(transactions_in(db, "1_a.sql", "-- no-transaction\nSET LOCAL work_mem = '5MB'; @@") == "1 1");
    CHECK(transactions_in(db, "1_a.sql", "-- no-transaction\nLOCK seen; @@") == "1 1");
    CHECK(transactions_in(
              db, "1_a.sql",
              "CREATE TYPE tide AS ENUM (); COMMIT; @ ALTER TYPE tide ADD VALUE 'ebb'; SELECT 'ebb'::tide; @") ==
          "1 2");
    TestDatabase fresh;
    CHECK_CONTAINS(
        problems_of(fresh, {{"1_a.sql", "-- migrate:up transaction:false\nSET LOCAL search_path = x;\nVACUUM;"}}),
        "line 2: this needs a transaction");
}

TEST_CASE("golang-migrate's files have any extension, but a copy that was set aside does not run") {
    TestDatabase db;
    const Migrator runner = migrator(db, {{"1_a.up.sql.j2", "CREATE TABLE a ()"},
                                          {"1_a.down.sql.j2", "DROP TABLE a"},
                                          {"2_b.up.pg.sql", "CREATE TABLE b ()"},
                                          {"2_b.down.pg.sql", "DROP TABLE b"},
                                          {"3_c.up.sql.orig", "nonsense"},
                                          {"3_c.up.sql~", "nonsense"},
                                          {"3_c.up.sql", ""},
                                          {"3_c.down.sql", ""}});
    runner.up();
    CHECK(user_tables(db) == Lines{"a", "b"});
    runner.down("0");
    CHECK(user_tables(db) == Lines{});
    CHECK_CONTAINS(thrown<MigrationError>([] { files({{"1_a.up.sql.disabled", ""}}); }).what(), "sqlx would not");
}

TEST_CASE("a file is read in the encoding that it declares") {
    TestDatabase db{"CREATE TABLE t (n serial, word text)"};
    migrator(db, {{"V1.sql", "-- bl\xE5\nSET client_encoding = 'LATIN1';\nCOPY t (word) FROM stdin;\nbl\xE5\n\\.\n"},
                  {"V2.sql", "set names 'WIN1252'; INSERT INTO t (word) VALUES ('\x80')"},
                  {"V3.sql",
                   "SELECT set_config('client_encoding', 'SJIS', false); INSERT INTO t (word) VALUES (E'\x95\x5C')"},
                  {"V4.sql", "INSERT INTO t (word) VALUES ('\xA4')"},
                  {"V4.sql.conf", "encoding=ISO-8859-15"},
                  {"V5.sql", "SET client_encoding TO SQL_ASCII; INSERT INTO t (word) VALUES ('ø')"},
                  {"V6.sql", "DO $$ BEGIN SET client_encoding = LATIN1; END $$; INSERT INTO t (word) VALUES ('æ')"}})
        .up();
    CHECK(db.rows("SELECT word FROM t ORDER BY n") == Lines{"blå", "€", "表", "€", "ø", "æ"});
    TestDatabase fresh;
    CHECK_CONTAINS(problems_of(fresh, {{"1_a.sql", "SET client_encoding = 'LATIN9';\nSELECT 'blå'"}}),
                   "line 2: client_encoding");
}

TEST_CASE("backslashes escape quotes while standard_conforming_strings is off") {
    TestDatabase db{"CREATE TABLE t (n serial, word text)"};
    migrator(db, {{"1_a.sql", R"sql(
        SET standard_conforming_strings TO 'off'; INSERT INTO t (word) VALUES ('a\';b'), ('c\\'), ($$\'$$); -- \'
        RESET standard_conforming_strings; INSERT INTO t (word) VALUES ('d\');
        SELECT pg_catalog.set_config('standard_conforming_strings', 'false', true); INSERT INTO t (word) VALUES ('\';');
        COMMIT; INSERT INTO t (word) VALUES ('e\');)sql"}})
        .up();
    CHECK(db.rows("SELECT word FROM t ORDER BY n") == Lines{"a';b", "c\\", "\\'", "d\\", "';", "e\\"});
}

TEST_CASE("Flyway's placeholders are filled in by its rules") {
    TestDatabase db;
    const MigrationFile table{"V1__t.sql",
                              "CREATE TABLE ${Name} AS SELECT '${raw}${empty}' a, $${kept}$$ b, $$${name}$$ c, "
                              "'${flyway:defaultSchema} ${flyway:user} ${flyway:filename}' d, '${flyway:database}' e"};
    const Migrator runner = migrator(db,
                                     {table,
                                      {"U1__t.sql", "DROP TABLE ${name}"},
                                      {"V2.sql", "SELECT '${x}'"},
                                      {"V2.sql.conf", "placeholderReplacement=false"},
                                      {"3_a.sql", "SELECT '${x}'"}},
                                     {.placeholders = {{"NAME", "t"}, {"raw", "${name}"}, {"empty", ""}}});
    runner.up("1");
    CHECK(db.rows("TABLE t") == Lines{"${name}|{kept}|t|public postgres V1__t.sql|" + db.name()});
    CHECK(migrator(db, {table}).validate() == Lines{});
    runner.down();
    CHECK(user_tables(db) == Lines{});
    CHECK(runner.up().size() == 3);

    TestDatabase fresh;
    CHECK_CONTAINS(problems_of(fresh, {{"V1.sql", "SELECT 1;\n-- ${in a comment}"}}),
                   "line 2: the placeholder ${in a comment}");
    CHECK_CONTAINS(problems_of(fresh, {{"V1.sql", "SELECT '${'"}}), "placeholderReplacement=false");
}

TEST_CASE("a repeatable file runs again when a placeholder's value changes its text") {
    TestDatabase db{"CREATE TABLE runs (n int)"};
    const auto up_with = [&](const std::string& used, const std::string& unused) {
        return migrator(db, {{"R__a.sql", "INSERT INTO runs VALUES (${n})"}},
                        {.placeholders = {{"n", used}, {"other", unused}}})
            .up()
            .size();
    };
    CHECK(up_with("1", "a") == 1);
    CHECK(up_with("1", "b") == 0);
    CHECK(up_with("2", "b") == 1);
    CHECK(db.rows("TABLE runs") == Lines{"1", "2"});
}

}  // namespace holdfast::testing
