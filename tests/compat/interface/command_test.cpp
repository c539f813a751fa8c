#include "site.hpp"

#include <holdfast/testing/child_process.hpp>
#include <holdfast/testing/temporary_folder.hpp>

namespace shop {
namespace {

/// What the command prints. It must end with `exit_code`.
std::string command(const std::string& url, Lines words, int exit_code = 0) {
    words.insert(words.begin(), HOLDFAST_PROGRAM);
    const testing::Finished finished = testing::run_command({words, {"DATABASE_URL=" + url}});
    CAPTURE(words);
    CAPTURE(finished.errors);
    CHECK(finished.exit_code == exit_code);
    return finished.output;
}

}  // namespace

TEST_CASE("interface: holdfast migrate") {
    testing::TestDatabase plain;
    const testing::TemporaryFolder folder;
    const auto migrate = [&](Lines words, int exit_code = 0) {
        words.insert(words.begin(), "migrate");
        words.insert(words.end(), {"--dir", folder.path()});
        return command(plain.url(), words, exit_code);
    };
    const auto members = [&](const std::string& expression) {
        return plain.rows("SELECT " + expression + " FROM json_array_elements($$" + migrate({"status", "--json"}) +
                          "$$) one");
    };
    const auto states = [&] { return members("one->>'state'"); };
    folder.write("2_b.up.sql", "SELECT 2;");
    folder.write("2_b.down.sql", "SELECT -2;");
    CHECK_CONTAINS(migrate({"new", "add", "boats"}), "3_add_boats.up.sql");

    migrate({"up", "--dry-run"});
    CHECK(states() == Lines{"pending", "pending"});
    CHECK_CONTAINS(migrate({"up", "--to", "2", "--lock-timeout", "500", "--retry-for", "5"}), "Applied 2_b.up.sql");
    migrate({"down", "--dry-run"});
    CHECK(
        members("one->>'version', one->>'name', one->>'state', one->'out_of_order', json_typeof(one->'applied_at')") ==
        Lines{"2|2_b.up.sql|applied|false|string", "3|3_add_boats.up.sql|pending|false|null"});
    migrate({"down", "--to", "0", "--lock-timeout", "500", "--retry-for", "5"});
    migrate({"baseline", "--to", "3", "--dry-run"});
    CHECK(states() == Lines{"pending", "pending"});

    plain.run("CREATE TABLE former (version text); INSERT INTO former VALUES ('2'), ('3'), ('9')");
    migrate({"baseline", "--from", "dbmate", "--table", "former", "--allow-missing"});
    for (const char* const tool : {"flyway", "golang-migrate", "goose", "sqlx"}) {
        migrate({"baseline", "--from", tool}, 1);  // understood, but that tool has no history here
    }
    const std::string late = folder.write("1_a.up.sql", "SELECT 1;");
    migrate({"up"}, 1);
    migrate({"up", "--allow-out-of-order", "--allow-missing"});

    std::filesystem::remove(late);
    folder.write("2_b.up.sql", "SELECT 22;");
    migrate({"repair", "--dry-run", "--forget-missing"});
    CHECK(states() == Lines{"missing", "changed", "applied"});
    migrate({"validate"}, 1);
    migrate({"repair", "--finished", "--forget-missing"});
    migrate({"validate"});
}

TEST_CASE_FIXTURE(Site, "interface: holdfast locks, drafts and scaffold") {
    const auto run = [&](const Lines& words, int exit_code = 0) { return command(plain.url(), words, exit_code); };
    const auto json = [&](Lines words, const std::string& expression) {
        words.emplace_back("--json");
        return plain.rows("SELECT " + expression + " FROM json_array_elements($$" + run(words) + "$$) one");
    };
    auto tx = db.begin("martin");
    tx.edit<Contract>(1);
    const std::string id = tx.suspend("Terms");
    const Lock ledger = db.locks().acquire({"job-1", "david"}, {"ledger"});

    const Lines list{"locks", "list", "--resource", "ledger", "--user", "david", "--owner", "job-1"};
    CHECK(json(list, "json_object_keys(one)") ==
          Lines{"resource", "state", "mode", "user", "owner", "since", "until", "token"});
    CHECK(json(list, "one->>'state', one->>'mode'") == Lines{"held|exclusive"});
    CHECK(json({"locks", "break", "--resource", "ledger", "--user", "david", "--owner", "job-1", "--by", "olga"},
               "one->>'resource'") == Lines{"ledger"});
    CHECK(thrown<LockLost>([&] { db.locks().renew(ledger); }).lost().at(0).broken_by == "olga");
    run({"locks", "break", "--resource", "ledger"}, 1);
    run({"locks", "break"}, 2);

    CHECK(json({"drafts", "list", "--user", "martin"}, "json_object_keys(one)") ==
          Lines{"id", "user", "title", "owner", "suspended_at", "expires_at", "bytes"});
    CHECK(json({"drafts", "discard", id, "--user", "martin", "--by", "olga"}, "one->>'title'") == Lines{"Terms"});
    run({"drafts", "discard", id}, 1);

    const std::string header = command("not a URL", {"scaffold", "--url", plain.url(), "--schema", "public", "--table",
                                                     "orders", "--table", "products"});
    CHECK_CONTAINS(header, "struct Orders");
    CHECK_CONTAINS(header, "struct Products");
    CHECK_CONTAINS(run({"--help"}), "migrate");
    CHECK_CONTAINS(run({"--version"}), "holdfast ");
    run({"unknown"}, 2);
}

}  // namespace shop
