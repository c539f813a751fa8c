#include "embedded_flyway_folder.hpp"
#include "helpers.hpp"

#include <holdfast/testing/temporary_folder.hpp>

#include <filesystem>

namespace holdfast::testing {
namespace {

/// The folder as Windows saves it: a byte-order mark, CRLF, and no final newline.
Migrations saved_on_windows(const std::string& folder) {
    std::vector<std::pair<std::string, std::string>> saved;
    for (const auto& entry : std::filesystem::recursive_directory_iterator{folder}) {
        if (entry.is_regular_file()) {
            std::string text = "\xEF\xBB\xBF";
            for (const char character : read_file(entry.path())) {
                text += character == '\n' ? std::string{"\r\n"} : std::string{character};
            }
            saved.emplace_back(entry.path().lexically_relative(folder), text.substr(0, text.size() - 2));
        }
    }
    std::vector<MigrationFile> views;
    views.reserve(saved.size());
    for (const auto& [name, text] : saved) {
        views.push_back({name, text});
    }
    return Migrations::from_files(views);
}

std::string refusal_of(std::initializer_list<MigrationFile> list) {
    return thrown<MigrationError>([&] { files(list); }).what();
}

Lines created_in(const TemporaryFolder& folder, const std::string& name) {
    Lines created;
    for (const std::filesystem::path& path : create_migration(folder.path(), name)) {
        created.push_back(path.filename());
    }
    return created;
}

}  // namespace

TEST_CASE("each tool's folder applies and reverts, however its files were saved") {
    TestDatabase db;
    for (const char* tool : {"dbmate", "flyway", "golang-migrate", "goose", "sqlx"}) {
        CAPTURE(std::string{tool});
        const Migrator clean{db.url(), Migrations::from_folder(format_folder(tool))};
        const Migrator windows{db.url(), saved_on_windows(format_folder(tool))};
        for (const Migrator* runner : {&clean, &windows}) {
            runner->up();
            CHECK(db.rows("SELECT name, boat_count() FROM boats") == Lines{"Søstjerne|1"});
            CHECK(db.value<bool>("SELECT indisvalid FROM pg_index WHERE indexrelid = 'boats_name'::regclass"));
            CHECK(db.value<int>("SELECT strpos(prosrc, E'\\r') FROM pg_proc WHERE proname = 'boat_count'") == 0);
            CHECK(clean.validate() == Lines{});
            CHECK(windows.validate() == Lines{});
            CHECK(runner->up().empty());
            CHECK(runner->down("0").size() == 3);
            CHECK(user_tables(db) == Lines{});
            db.run("DELETE FROM holdfast.migrations WHERE version LIKE 'R%'");
        }
    }
}

TEST_CASE("an embedded folder is the folder itself") {
    TestDatabase db;
    CHECK(names(Migrator{db.url(), embedded_flyway_folder()}.up()) ==
          Lines{"V1__boats.sql", "V1_2__index.sql", "V1.10__count.sql", "views/R__fleet_view.sql"});
    CHECK(states(Migrator{db.url(), Migrations::from_folder(format_folder("flyway"))}) ==
          Lines{"1 applied", "1.2 applied", "1.10 applied", "R applied"});
}

TEST_CASE("a repeatable file runs last, again when edited, and only on the schema it was written for") {
    TestDatabase db;
    const MigrationFile first{"V1__t.sql", "CREATE TABLE runs (n int)"};
    const MigrationFile second{"V2__nothing.sql", ""};
    const Migrator original = migrator(db, {{"R__a.sql", "INSERT INTO runs VALUES (1)"}, first, second});
    CHECK(names(original.up("1")) == Lines{"V1__t.sql"});
    CHECK(names(original.up()) == Lines{"V2__nothing.sql", "R__a.sql"});
    CHECK(original.up().empty());

    const MigrationFile edited{"R__a.sql", "INSERT INTO runs VALUES (2)"};
    CHECK(migrator(db, {edited, first}, {.allow_missing = true}).up().empty());
    CHECK(migrator(db, {edited, first, second}).validate() == Lines{});
    CHECK(names(migrator(db, {edited, first, second}).up()) == Lines{"R__a.sql"});
    CHECK(db.rows("SELECT n FROM runs ORDER BY n") == Lines{"1", "2"});
}

TEST_CASE("every name that is not understood or not supported is reported") {
    for (const auto& [name, cause] :
         std::vector<std::pair<std::string, std::string>>{{"schema.sql", "not understood"},
                                                          {"V2_one_underscore.sql", "not understood"},
                                                          {"v2__lower.SQL", "not understood"},
                                                          {"2_notepad.sql.txt", "not understood"},
                                                          {"2024-01-31_dated.sql", "not understood"},
                                                          {"01_again.sql", "1_a.sql"},
                                                          {"V1.0__again.sql", "duplicate"},
                                                          {"2_step.go", "Go"},
                                                          {"V2__Step.java", "Java"},
                                                          {"B2__all.sql", "baseline"},
                                                          {"afterMigrate.sql", "callbacks"},
                                                          {"U2__alone.sql", "no V file"},
                                                          {"V2__gone.sql.conf", "belongs to no"},
                                                          {"archive/2_old.sql", "subfolders"}}) {
        const std::string message = refusal_of({{"1_a.sql", ""}, {name, ""}});
        CHECK_CONTAINS(message, name);
        CHECK_CONTAINS(message, cause);
    }
    CHECK_CONTAINS(refusal_of({{"2_a.sql", "-- migrate:up"}, {"10_b.sql", "-- migrate:up"}}), "Pad the numbers");
    CHECK(files({{"README.md", "\xFF"}, {"1_a.sql~", ""}, {"._1_a.sql", ""}, {"1_a_test.go", ""}, {"embed.go", ""}})
              .entries()
              .empty());
}

TEST_CASE("a file that is not UTF-8 is refused with its name and line") {
    using namespace std::string_view_literals;
    CHECK_CONTAINS(refusal_of({{"1_latin.sql", "SELECT 1;\nSELECT 'S\xF8';"}}), "1_latin.sql: line 2 is not UTF-8");
    CHECK_CONTAINS(refusal_of({{"1_cut.sql", "-- \xC3"}}), "1_cut.sql: line 1 is not UTF-8");
    CHECK_CONTAINS(refusal_of({{"1_wide.sql", "S\0E\0"sv}}), "1_wide.sql: line 1 is not UTF-8");
}

TEST_CASE("what cannot be run is refused with its line before any file runs") {
    struct Case {
        MigrationFile file;
        std::size_t line;
        std::string cause;
    };
    TestDatabase db;
    for (const Case& bad : std::vector<Case>{
             {{"2_b.sql", "SELECT 1;\n\\connect other\n"}, 2, "\\connect"},
             {{"2_b.sql", "SELECT 1\n\\gexec\n"}, 2, "\\gexec"},
             {{"2_b.sql", "\\restrict k \\i other.sql\n"}, 1, "psql"},
             {{"2_b.sql", "SELECT 'ø';\nSELECT 'open;\n"}, 2, "unterminated quoted string"},
             {{"2_b.sql", "\nCOPY a FROM stdin;\n1\n2\n"}, 2, "cut short"},
             {{"2_b.sql", "COPY a TO stdout;"}, 1, "STDOUT"},
             {{"2_b.sql", "SELECT 1;\nBEGIN;\nSELECT 2;"}, 2, "no COMMIT"},
             {{"2_b.sql", "BEGIN;\nCOMMIT AND CHAIN;\nCOMMIT;"}, 2, "chained"},
             {{"2_b.sql", "CREATE SCHEMA holdfast;"}, 1, "pg_dump -N holdfast"},
             {{"2_b.sql", "SELECT 1;\n-- migrate:down\nDROP TABLE a;"}, 2, "both run"},
             {{"2_b.sql", "-- +migrate Up\nSELECT 1;\n-- +migrate Down\nDROP TABLE a;"}, 1, "both run"},
             {{"2_b.sql", "-- migrate:down\n-- migrate:up\n"}, 1, "out of turn"},
             {{"2_b.sql", "-- +goose NO TRANSACTION\nSELECT 1;\n-- +goose Up\n"}, 3, "before the up mark"},
             {{"2_b.sql", "-- +goose Up\n-- +goose ENVSUB ON\n"}, 2, "ENVSUB"},
             {{"2_b.sql", "-- +goose Up\n-- +goose Dwon\nDROP TABLE a;"}, 2, "dwon"},
             {{"V2__b.sql", "\nGRANT ALL ON a TO ${owner};"}, 2, "${owner}"}}) {
        CAPTURE(bad.cause);
        const Migrator runner = migrator(db, {{"1_a.sql", "CREATE TABLE a (n int)"}, bad.file});
        const MigrationError error = failure_of_up(runner);
        CHECK(error.file() == std::string{bad.file.name});
        CHECK(error.line() == bad.line);
        CHECK_CONTAINS(error.what(), bad.cause);
        CHECK(runner.validate() == Lines{error.what()});
    }
    CHECK_CONTAINS(failure_of_up(migrator(db, {{"V1__a.sql", ""}, {"V1__a.sql.conf", "shouldExecute=false"}})).what(),
                   "shouldExecute");
    CHECK(user_tables(db) == Lines{});
}

TEST_CASE("a new migration follows the folder's form and numbering") {
    const TemporaryFolder empty;
    const Lines first = created_in(empty, " Add boats/../rigs! ");
    REQUIRE(first.size() == 2);
    CHECK(first[0].substr(14) == "_add_boats_rigs.up.sql");
    CHECK(created_in(empty, "same second").at(0).substr(0, 14) > first[0].substr(0, 14));
    CHECK_THROWS_AS(created_in(empty, "?"), UsageError);

    const TemporaryFolder flyway;
    flyway.write("V1_9__a.sql", "");
    CHECK(created_in(flyway, "b") == Lines{"V1_10__b.sql"});
    const TemporaryFolder goose;
    goose.write("00099_a.sql", "-- +goose Up\n");
    CHECK(created_in(goose, "b") == Lines{"00100_b.sql"});
    CHECK_CONTAINS(read_file(goose.path() + "/00100_b.sql"), "-- +goose Down");
}

}  // namespace holdfast::testing
