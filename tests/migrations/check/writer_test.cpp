// The check's verdicts, beside what a writer meets while the same statements run on tables that have rows.
#include "helpers.hpp"

#include <fmt/core.h>

#include <thread>

namespace holdfast::testing {
namespace {

enum class Meets { nothing, a_wait, an_error };

struct StatementKind {
    std::string sql;  ///< `@` is its table.
    Meets expected;
    bool outside_transaction = false;
};

const std::vector<StatementKind>& statement_kinds() {
    using enum Meets;
    static const std::vector<StatementKind> kinds{
        {"CREATE INDEX ON @ (n)", a_wait},
        {"CREATE UNIQUE INDEX ON @ (n)", a_wait},
        {"CREATE INDEX CONCURRENTLY ON @ (n)", nothing, true},
        {"REINDEX TABLE @", a_wait},
        {"REINDEX TABLE CONCURRENTLY @", nothing, true},
        {"DROP INDEX @_code", nothing},
        {"ALTER INDEX @_code RENAME TO @_other", nothing},
        {"ALTER TABLE @ ADD extra int", nothing},
        {"ALTER TABLE @ ADD extra int NOT NULL DEFAULT 7", nothing},
        {"ALTER TABLE @ ADD extra timestamptz DEFAULT now()", nothing},
        {"ALTER TABLE @ ADD extra uuid DEFAULT gen_random_uuid()", a_wait},
        {"ALTER TABLE @ ADD extra bigserial", a_wait},
        {"ALTER TABLE @ ADD extra int GENERATED ALWAYS AS (n * 2) STORED", a_wait},
        {"ALTER TABLE @ ADD extra int REFERENCES owners", nothing},
        {"ALTER TABLE @ ADD CHECK (n > 0)", a_wait},
        {"ALTER TABLE @ ADD CHECK (n > 0) NOT VALID", nothing},
        {"ALTER TABLE @ ADD FOREIGN KEY (owner) REFERENCES owners", a_wait},
        {"ALTER TABLE @ ADD FOREIGN KEY (owner) REFERENCES owners NOT VALID", nothing},
        {"ALTER TABLE @ VALIDATE CONSTRAINT unproven", nothing},
        {"ALTER TABLE @ ADD CONSTRAINT c CHECK (n > 0) NOT VALID; ALTER TABLE @ VALIDATE CONSTRAINT c", a_wait},
        {"ALTER TABLE @ ADD UNIQUE (n)", a_wait},
        {"ALTER TABLE @ ADD UNIQUE USING INDEX @_code", nothing},
        {"ALTER TABLE @ ADD EXCLUDE (n WITH =)", a_wait},
        {"ALTER TABLE @ DROP CONSTRAINT proven", nothing},
        {"ALTER TABLE @ ALTER n SET NOT NULL", a_wait},
        {"ALTER TABLE @ ALTER owner SET NOT NULL", nothing},
        {"ALTER TABLE @ ALTER n SET DEFAULT 1", nothing},
        {"ALTER TABLE @ ALTER n TYPE bigint", a_wait},
        {"ALTER TABLE @ ALTER code TYPE text", nothing},
        {"ALTER TABLE @ ALTER code TYPE varchar(9)", a_wait},
        {"ALTER TABLE @ ALTER code TYPE varchar(20) COLLATE \"POSIX\"", a_wait},
        {"ALTER TABLE @ ALTER price TYPE numeric(12, 2)", nothing},
        {"ALTER TABLE @ ALTER price TYPE numeric(12, 3)", a_wait},
        {"ALTER TABLE @ SET UNLOGGED", a_wait},
        {"ALTER TABLE @ SET (fillfactor = 80)", nothing},
        {"CLUSTER @ USING @_code", a_wait},
        {"VACUUM FULL @", a_wait, true},
        {"CREATE TRIGGER same BEFORE UPDATE ON @ FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()",
         nothing},
        {"CREATE TABLE @_new (id int); CREATE INDEX ON @_new (id); ALTER TABLE @_new ADD FOREIGN KEY (id) REFERENCES @",
         nothing},
        {"CREATE TABLE @_copy AS TABLE @", nothing},
        {"LOCK @; CREATE TABLE @_copy AS TABLE @", a_wait},
        {"UPDATE @ SET price = 2", a_wait},
        {"ALTER TABLE @ ADD extra int; UPDATE @ SET extra = 2 WHERE id > 1", a_wait},
        {"ALTER TABLE @ ADD extra int; UPDATE @ SET extra = 2 WHERE id = 2", nothing},
        {"DO $$ BEGIN EXECUTE 'CREATE IND' || 'EX ON @ (n)'; END $$", a_wait},
        {"ALTER TABLE @ DROP price", an_error},
        {"ALTER TABLE @ RENAME price TO cost", an_error},
        {"ALTER TABLE @ RENAME TO @_renamed", an_error},
        {"ALTER TABLE @ RENAME TO @_renamed; CREATE VIEW @ AS TABLE @_renamed", nothing},
        {"ALTER TABLE @ SET SCHEMA attic", an_error},
        {"DROP TABLE @", an_error}};
    return kinds;
}

constexpr int rows_in_table = 1000;

constexpr const char* table_of_kind = R"sql(
    CREATE TABLE @ (id int PRIMARY KEY, n int, code varchar(20), price numeric(10, 2), owner int, CONSTRAINT proven CHECK (owner IS NOT NULL))
        WITH (autovacuum_enabled = off);
    INSERT INTO @ SELECT n, n, n, 1, 1 FROM generate_series(1, 1000) n;
    CREATE UNIQUE INDEX @_code ON @ (code);
    ALTER TABLE @ ADD CONSTRAINT unproven CHECK (id > 0) NOT VALID;
    ANALYZE @;)sql";

std::string on_table(std::string_view text, std::size_t number) {
    std::string filled;
    for (const char character : text) {
        filled += character == '@' ? fmt::format("t{}", number) : std::string{character};
    }
    return filled;
}

/// The SQLSTATE with which a write that will not wait fails, or nothing.
std::string refusal_of_write(PlainConnection& writer, std::size_t number) {
    std::string state;
    try {
        writer.run(on_table("BEGIN; SET LOCAL lock_timeout = 1; UPDATE @ SET price = price WHERE id = 1", number));
    } catch (const std::runtime_error& error) {
        state = std::string{error.what()}.substr(0, 5);
    }
    writer.run("ROLLBACK");
    return state;
}

/// A wait counts if the rows of the table were gone through meanwhile, since it then grows with the table.
Meets met_in_transaction(PlainConnection& migrating, PlainConnection& writer, const std::string& statements,
                         std::size_t number) {
    const auto table = migrating.value(on_table("SELECT '@'::regclass::oid", number));
    const std::string rows_read = fmt::format(
        "SELECT pg_stat_get_xact_tuples_returned({0}) + pg_stat_get_xact_tuples_fetched({0}) + coalesce(sum("
        "pg_stat_get_xact_tuples_returned(indexrelid)), 0) FROM pg_index WHERE indrelid = {0}",
        table);
    migrating.run("BEGIN");
    const int read_before = migrating.value<int>(rows_read);
    migrating.run(statements);
    const bool went_through = migrating.value<int>(rows_read) - read_before >= rows_in_table / 2;
    const bool waits = refusal_of_write(writer, number) == "55P03";
    migrating.run("COMMIT");
    return refusal_of_write(writer, number).starts_with("42") ? Meets::an_error
           : waits && went_through                            ? Meets::a_wait
                                                              : Meets::nothing;
}

/// An open write holds the statement up, and the writer then meets the lock that it has or asks for.
Meets met_outside_transaction(TestDatabase& db, PlainConnection& migrating, PlainConnection& writer,
                              const std::string& statement, std::size_t number) {
    PlainConnection earlier = db.connect();
    earlier.run(on_table("BEGIN; UPDATE @ SET price = 3 WHERE id = 2", number));
    const std::jthread running{[&] { migrating.run(statement); }};
    db.wait_for_blocked();
    const bool waits = refusal_of_write(writer, number) == "55P03";
    earlier.run("COMMIT");
    return waits ? Meets::a_wait : Meets::nothing;
}

Meets verdict_on(const MigrationCheck& check, const std::string& file) {
    using Finding = CheckedStatement::Finding;
    Meets verdict = Meets::nothing;
    for (const CheckedStatement& statement : check.statements) {
        for (const Finding& finding : statement.file == file ? statement.findings : std::vector<Finding>{}) {
            CHECK_MESSAGE((finding.kind == Finding::Kind::blocks || finding.kind == Finding::Kind::breaks),
                          finding.problem);
            CHECK(finding.level == Finding::Level::error);
            CHECK(finding.advice != "");
            verdict = finding.kind == Finding::Kind::blocks ? Meets::a_wait : Meets::an_error;
        }
    }
    return verdict;
}

}  // namespace

TEST_CASE("the verdict on each kind of statement is what a concurrent writer meets") {
    const std::vector<StatementKind>& kinds = statement_kinds();
    TestDatabase db{"CREATE SCHEMA attic; CREATE TABLE owners (id int PRIMARY KEY); INSERT INTO owners VALUES (1)"};
    std::vector<std::pair<std::string, std::string>> texts;
    for (std::size_t number = 0; number < kinds.size(); ++number) {
        db.run(on_table(table_of_kind, number));
        texts.emplace_back(
            fmt::format("{}_kind.sql", number + 1),
            (kinds[number].outside_transaction ? "-- no-transaction\n" : "") + on_table(kinds[number].sql, number));
    }
    std::vector<MigrationFile> list;
    list.reserve(texts.size());
    for (const auto& [name, text] : texts) {
        list.push_back({name, text});
    }
    const MigrationCheck check = Migrator{db.url(), Migrations::from_files(list)}.check();
    REQUIRE(check.statements.back().file == texts.back().first);

    PlainConnection migrating = db.connect();
    PlainConnection writer = db.connect();
    for (std::size_t number = 0; number < kinds.size(); ++number) {
        const StatementKind& kind = kinds[number];
        CAPTURE(kind.sql);
        const std::string sql = on_table(kind.sql, number);
        const Meets met = kind.outside_transaction ? met_outside_transaction(db, migrating, writer, sql, number)
                                                   : met_in_transaction(migrating, writer, sql, number);
        CHECK(met == kind.expected);
        CHECK(verdict_on(check, texts[number].first) == met);
    }
}

}  // namespace holdfast::testing
