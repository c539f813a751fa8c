#include "helpers.hpp"

#include <holdfast/testing/postgres_server.hpp>

namespace holdfast::testing {
namespace {

constexpr std::string_view hard_to_split = R"sql(
/* outer; /* inner; */ COMMIT; */
CREATE TABLE "odd;name" (note text);
CREATE FUNCTION nested() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN $inner$a;b$inner$;
END $$;
CREATE FUNCTION atomic_body(n int) RETURNS text LANGUAGE sql
BEGIN ATOMIC
    SELECT 1 AS end;
    SELECT CASE WHEN n > 0 THEN 'c;d' END;
END;
CREATE RULE twice AS ON DELETE TO "odd;name" DO ALSO (NOTIFY one; NOTIFY two); -- trailing; comment
INSERT INTO U&"odd\003Bname" VALUES (nested()), (atomic_body(1)), (U&'e\003B');;
INSERT INTO "odd;name" VALUES (E'it\'s;'))sql";

std::string dump_of(const TestDatabase& db, std::vector<std::string> options = {}) {
    options.insert(options.begin(), {postgres_program("pg_dump"), "-N", "holdfast", "--dbname", db.url()});
    const Finished dump = run_command({options});
    REQUIRE(dump.exit_code == 0);
    return dump.output;
}

/// For each table: its name, the number of rows and a digest of them.
Lines contents_of(TestDatabase& db) {
    Lines contents;
    for (const std::string& table : user_tables(db)) {
        contents.push_back(
            table + '|' +
            db.rows("SELECT count(*), md5(string_agg(t::text, '' ORDER BY t::text)) FROM " + table + " t").at(0));
    }
    return contents;
}

void check_dump_restores(TestDatabase& original, const std::vector<std::string>& options = {}) {
    TestDatabase copy;
    migrator(copy, {{"1_dump.sql", dump_of(original, options)}, {"2_next.sql", "CREATE VIEW unqualified AS SELECT"}})
        .up();
    CHECK(contents_of(copy) == contents_of(original));
}

}  // namespace

TEST_CASE("semicolons in bodies, strings, names and comments do not end a statement") {
    for (const char* mark : {"", "-- no-transaction"}) {
        TestDatabase db;
        migrator(db, {{"1_hard.sql", mark + std::string{hard_to_split}}}).up();
        CHECK(db.rows(R"(SELECT note FROM "odd;name" ORDER BY 1)") == Lines{"a;b", "c;d", "e;", "it's;"});
    }
}

TEST_CASE("the BEGIN and END of a body do not end the file's transaction") {
    TestDatabase db;
    const Migrator runner = migrator(db, {{"1_hard.sql", std::string{hard_to_split} + "; SELECT 1 / 0"}});
    CHECK(failure_of_up(runner).facts().sqlstate == "22012");
    CHECK(user_tables(db) == Lines{});
}

TEST_CASE("tokens are whole wherever they fall in a long file") {
    TestDatabase db;
    std::string text = "CREATE TABLE t (note text);\n";
    constexpr int rounds = 400;
    for (int round = 0; round < rounds; ++round) {
        const std::string padding(static_cast<std::size_t>(round % 50 == 0 ? 9000 : round % 97), ' ');
        text += "INSERT INTO t VALUES ($tag$æ, ';" + padding + "$tag$), -- a, b; '" + padding +
                "\n(E'€; '\n'\\'; ') /* ;" + padding + "' */;";
        text += round % 20 == 0 ? "COPY t FROM stdin;\n1x'\"\"$$/*\n\\.\n" : "";
    }
    migrator(db, {{"1_long.sql", text}}).up();
    CHECK(db.rows("SELECT rtrim(note), count(*) FROM t GROUP BY 1 ORDER BY 1") ==
          Lines{"1x'\"\"$$/*|20", "æ, ';|400", "€; ';|400"});
}

TEST_CASE("syntax newer than the scanner is left to the server") {
    TestDatabase db;
    const Migrator runner = migrator(db, {{"1_new.sql", "SELECT 1_000, 0x1F, 1.5_0, .5_0; SELECT '1' IS JSON;"}});
    CHECK(runner.validate() == Lines{});
}

TEST_CASE("plain pg_dump output applies with every row") {
    TestDatabase original{R"sql(
        CREATE TABLE notes (id serial PRIMARY KEY, note text, span interval DEFAULT '-1 day +2 hours');
        INSERT INTO notes (note) VALUES ('a;b'), ('it''s'), ('\.'), (E'two\r\nlines'), (NULL), ('$$ /* "'), ('-- +goose Up');
        CREATE TABLE nothing (n int);
        CREATE TABLE parts (n int) PARTITION BY RANGE (n);
        CREATE TABLE part PARTITION OF parts DEFAULT;
        CREATE INDEX ON parts (n);
        CREATE FUNCTION one() RETURNS int LANGUAGE sql BEGIN ATOMIC SELECT 1; END;
        SELECT lo_from_bytea(0, 'large'))sql"};
    check_dump_restores(original);
    check_dump_restores(original, {"--inserts"});
}

TEST_CASE("the restrict lines of a dump are passed over") {
    TestDatabase db;
    migrator(db, {{"1_dump.sql",
                   "\\restrict 9aB3\r\nCREATE TABLE t (a text);\r\nCOPY t FROM stdin;\r\nx;'\r\n\\.\r\n"
                   "\\unrestrict 9aB3"}})
        .up();
    CHECK(db.rows("SELECT a FROM t") == Lines{"x;'"});
}

TEST_CASE("Chinook and Northwind apply with every row, and so do their dumps" * needs_samples()) {
    for (const auto& [sample, rows] : {std::pair{"/chinook", 15607}, std::pair{"/northwind", 3362}}) {
        TestDatabase db;
        Migrator{db.url(), Migrations::from_folder(samples() + sample)}.up();
        int counted = 0;
        for (const std::string& table : user_tables(db)) {
            counted += db.value<int>("SELECT count(*) FROM " + table);
        }
        CHECK(counted == rows);
        check_dump_restores(db);
    }
}

TEST_CASE("a file means what it would in psql") {
    TestDatabase db;
    db.run("ALTER DATABASE " + db.name() + " SET DateStyle = 'German'");
    migrator(db,
             {{"1_a.sql", "CREATE TABLE t AS SELECT interval '1 day'::text AS span, date '2020-01-31'::text AS day"}})
        .up();
    CHECK(db.rows("TABLE t") == Lines{"1 day|31.01.2020"});
}

TEST_CASE("one file's session reaches neither the next file nor the history") {
    for (const std::string mark : {"", "-- no-transaction\n"}) {
        TestDatabase db;
        migrator(db, {{"1_ændret.sql", mark + "CREATE TEMP TABLE scratch (); PREPARE q AS SELECT; SET app.x = 'y';"
                                              "SET search_path = ''; SET client_encoding = 'LATIN1';"
                                              "SET SESSION AUTHORIZATION pg_monitor"},
                      {"2_b.sql",
                       "CREATE TEMP TABLE scratch (); PREPARE q AS SELECT;"
                       "CREATE TABLE t AS SELECT current_user, current_setting('app.x', true)"}})
            .up();
        CHECK(db.rows("TABLE t") == Lines{"postgres|NULL"});
        CHECK(db.rows("SELECT name, applied_by FROM holdfast.migrations ORDER BY 1") ==
              Lines{"1_ændret.sql|postgres", "2_b.sql|postgres"});
    }
}

}  // namespace holdfast::testing
