#include "run_holdfast.hpp"

#include <holdfast/testing/wait.hpp>

#include <filesystem>

namespace holdfast::testing {
namespace {

struct MigrationProject {
    TestDatabase db;
    TemporaryFolder folder;

    Finished migrate(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), "migrate");
        arguments.insert(arguments.end(), {"--dir", folder.path()});
        return run_holdfast(db.url(), arguments);
    }

    /// The output of a command that must succeed.
    std::string output_of(const std::vector<std::string>& arguments) const {
        const Finished finished = migrate(arguments);
        CHECK_MESSAGE(finished.exit_code == 0, finished.errors);
        return finished.output;
    }

    /// The errors of a command that must fail.
    std::string errors_of(const std::vector<std::string>& arguments) const {
        const Finished finished = migrate(arguments);
        CHECK(finished.exit_code == 1);
        return finished.errors;
    }
};

}  // namespace

TEST_CASE_FIXTURE(MigrationProject, "a new migration can be applied, listed and reverted") {
    const std::string created = output_of({"new", "add", "boats"});
    const std::string stem = std::filesystem::path{created.substr(0, created.find(".up.sql"))}.filename();
    CHECK(stem.substr(14) == "_add_boats");
    folder.write(stem + ".up.sql", "CREATE TABLE boats ()");
    folder.write(stem + ".down.sql", "DROP TABLE boats");

    CHECK(output_of({"up", "--dry-run"}) == "Would apply " + stem + ".up.sql\n");
    CHECK(db.value<bool>("SELECT to_regnamespace('holdfast') IS NULL"));
    const std::string applied = output_of({"up"});
    CHECK(applied.starts_with("Applied " + stem + ".up.sql in "));
    CHECK(applied.ends_with(" ms\n"));
    CHECK(output_of({"up"}) == "Nothing to apply.\n");
    CHECK_CONTAINS(output_of({"status"}), stem + ".up.sql  applied");
    CHECK_CONTAINS(output_of({"down", "--to", "0"}), "Reverted " + stem + ".down.sql");
    CHECK(db.value<bool>("SELECT to_regclass('boats') IS NULL"));
}

TEST_CASE_FIXTURE(MigrationProject, "up installs Holdfast's own tables before the first file, and down leaves them") {
    const std::string use_them = "SELECT FROM holdfast.locks, holdfast.drafts, holdfast.receipts";
    folder.write("1_a.up.sql", use_them);
    folder.write("1_a.down.sql", "");
    output_of({"up"});
    output_of({"down", "--to", "0"});
    CHECK_NOTHROW(db.run(use_them));
}

TEST_CASE_FIXTURE(MigrationProject, "status prints JSON, and no control character in either form") {
    folder.write("1_a.sql", "");
    folder.write("2_\x1b[2J\xC2\x9B.sql", "");
    output_of({"baseline", "--to", "1"});
    const std::string json = output_of({"status", "--json"});
    CHECK(db.rows("SELECT e->>'version', e->>'state', e->>'applied_at' IS NULL FROM json_array_elements($json$" + json +
                  "$json$) e") == std::vector<std::string>{"1|applied|f", "2|pending|t"});
    CHECK_CONTAINS(json, "2_\\u001b[2J\\u009b.sql");
    CHECK_CONTAINS(output_of({"status"}), "2_\\x1b[2J\\x9b.sql");
}

TEST_CASE_FIXTURE(MigrationProject, "validate fails on a changed, missing or half-applied file until it is repaired") {
    const std::string path = folder.write("1_a.sql", "SELECT 1");
    output_of({"up"});
    output_of({"validate"});
    folder.write("1_a.sql", "SELECT 2");
    CHECK_CONTAINS(errors_of({"validate"}), "1_a.sql has changed");
    CHECK(output_of({"repair"}) == "Accepted the edit of 1_a.sql\n");

    std::filesystem::remove(path);
    CHECK_CONTAINS(errors_of({"validate"}), "missing");
    CHECK_CONTAINS(errors_of({"repair"}), "--forget-missing");
    output_of({"repair", "--forget-missing"});

    folder.write("2_b.sql", "-- no-transaction\nCREATE TABLE b (n int UNIQUE);\nINSERT INTO b VALUES (7), (7);");
    const std::string failure = errors_of({"up"});
    CHECK_CONTAINS(failure, "2_b.sql, line 3: duplicate key");
    CHECK_CONTAINS(failure, "Key (n)=(7) already exists");
    CHECK_CONTAINS(errors_of({"validate"}), "partly applied");
    output_of({"repair", "--finished"});
    output_of({"validate"});
}

TEST_CASE_FIXTURE(MigrationProject, "baseline takes the tool's name in any letter case") {
    db.run("CREATE TABLE old AS SELECT 1 AS version, false AS dirty");
    folder.write("1_a.up.sql", "");
    CHECK(output_of({"baseline", "--from", "Golang-Migrate", "--table", "old"}) == "Marked as applied 1_a.up.sql\n");
}

TEST_CASE_FIXTURE(MigrationProject, "placeholders come from the options, else from Flyway's variables") {
    folder.write("V1__a.sql", "CREATE TABLE t AS SELECT '${one} ${two_words} ${three}'");
    CHECK_CONTAINS(errors_of({"up"}), "${one} has no value");
    const Finished finished =
        run_command({{HOLDFAST_PROGRAM, "migrate", "up", "--placeholder", "One=a=b", "--placeholder", "three=[c,d]",
                      "--dir", folder.path()},
                     {"DATABASE_URL=" + db.url(), "FLYWAY_PLACEHOLDERS_ONE=x", "FLYWAY_PLACEHOLDERS_TWO_WORDS=Y"}});
    CHECK(finished.errors == "");
    CHECK(db.value("TABLE t") == "a=b Y [c,d]");
    CHECK(migrate({"up", "--placeholder", "one"}).exit_code == 2);
}

TEST_CASE_FIXTURE(MigrationProject, "check exits with 1 for a finding until a comment accepts it") {
    CHECK(output_of({"check"}) == "Nothing to check.\n");
    db.run("CREATE TABLE t AS SELECT generate_series(1, 1000) n; ANALYZE t");
    folder.write("1_a.sql", "SELECT FROM holdfast.locks WHERE false;\nCREATE INDEX ON t (n);");
    const Finished found = migrate({"check"});
    CHECK(found.exit_code == 1);
    CHECK_CONTAINS(found.output, "1_a.sql, line 2: CREATE INDEX ON t (n)\n  public.t (about 1000 rows, ");
    CHECK_CONTAINS(found.output, " kB): SHARE lock, scanned\n  error: ");
    CHECK_CONTAINS(found.output, "CREATE INDEX CONCURRENTLY ON t (n);");

    folder.write("1_a.sql", "-- holdfast:accept it is small\nCREATE INDEX ON t (n);");
    CHECK(db.rows("SELECT e->>'line', e#>>'{tables,0,work}', e#>>'{tables,0,rows}', e#>>'{findings,0,level}' "
                  "FROM json_array_elements($json$" +
                  output_of({"check", "--json"}) + "$json$) e") == std::vector<std::string>{"2|scan|1000|accepted"});
    CHECK(db.value<bool>("SELECT to_regnamespace('holdfast') IS NULL"));
}

TEST_CASE_FIXTURE(MigrationProject, "a check that is told to stop removes its scratch database") {
    std::string slow;
    for (int statement = 0; statement < 6000; ++statement) {
        slow += "SELECT pg_sleep(0.01);";
    }
    folder.write("1_a.sql", slow);
    const std::string none_left = "SELECT count(*) = 0 FROM pg_database WHERE datname LIKE 'holdfast_check%'";
    ChildProcess check{Command{{HOLDFAST_PROGRAM, "migrate", "check", "--dir", folder.path(), "--url", db.url()}}};
    wait_until("the scratch database", [&] { return !db.value<bool>(none_left); });
    check.signal(SIGTERM);
    CHECK(check.wait() == 1);
    CHECK(db.value<bool>(none_left));
}

TEST_CASE_FIXTURE(MigrationProject, "wrong usage exits with 2, and shows no password") {
    for (const std::vector<std::string>& arguments :
         std::vector<std::vector<std::string>>{{"sideways"},
                                               {"new"},
                                               {"baseline"},
                                               {"baseline", "--from", "other"},
                                               {"up", "--lock-timeout", "soon"},
                                               {"up", "postgresql://me:secret@/db"}}) {
        const Finished finished = migrate(arguments);
        CHECK(finished.exit_code == 2);
        CHECK_FALSE(contains(finished.errors, "secret"));
    }
    CHECK(run_holdfast(db.url(), {"migrate"}).exit_code == 2);
    CHECK(run_holdfast(db.url(), {"migrate", "up", "--dir", folder.path() + "/absent"}).exit_code == 1);
}

TEST_CASE("every migrate subcommand has help") {
    for (const std::string name : {"new", "check", "up", "down", "status", "validate", "baseline", "repair"}) {
        const Finished finished = run_holdfast("", {"migrate", name, "--help"});
        CHECK(finished.exit_code == 0);
        CHECK_CONTAINS(finished.output, "holdfast migrate " + name);
        CHECK_CONTAINS(finished.output, "--dir");
    }
}

TEST_CASE_FIXTURE(MigrationProject, "the database comes from --url, else DATABASE_URL, else libpq's variables") {
    const std::string wrong = db.url() + "&dbname=absent";
    CHECK(run_holdfast(wrong, {"migrate", "status", "--dir", folder.path()}).exit_code == 1);
    CHECK(run_holdfast(wrong, {"migrate", "status", "--dir", folder.path(), "--url", db.url()}).exit_code == 0);
    CHECK(run_holdfast(wrong, {"--url", db.url(), "migrate", "status", "--dir", folder.path()}).exit_code == 0);
    CHECK(run_command(
              {{HOLDFAST_PROGRAM, "migrate", "status", "--dir", folder.path()},
               {"PGHOST=" + db.value("SHOW unix_socket_directories"), "PGUSER=postgres", "PGDATABASE=" + db.name()}})
              .exit_code == 0);
}

}  // namespace holdfast::testing
