#include "run_holdfast.hpp"

#include <holdfast/holdfast.hpp>

namespace holdfast::testing {
namespace {

struct StoredDrafts {
    TestDatabase server{};
    Database db{server.url(), Model{}};
    std::string first = suspend("martin", "Order 42");
    std::string second = suspend("martin", "Order\x1b 43");
    std::string carols = suspend("carol", "Prices");

    std::string suspend(const std::string& user, const std::string& title) const {
        auto tx = db.begin(user);
        tx.lock(title);
        return tx.suspend(title);
    }

    Finished drafts(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), "drafts");
        return run_holdfast(server.url(), std::move(arguments));
    }

    std::vector<std::string> listed(std::vector<std::string> arguments) {
        arguments.emplace_back("--json");
        return server.rows("SELECT id FROM json_to_recordset($$" + drafts(std::move(arguments)).output +
                           "$$) AS (id text)");
    }
};

}  // namespace

TEST_CASE_FIXTURE(StoredDrafts, "drafts list shows everyone's drafts or one user's, as a table or as JSON") {
    CHECK(listed({"list"}) == std::vector{carols, second, first});
    CHECK(listed({"list", "--user", "martin"}) == std::vector{second, first});
    const std::string table = drafts({"list"}).output;
    CHECK(table.starts_with("id "));
    CHECK_CONTAINS(table, second + "  martin  Order\\x1b 43");
}

TEST_CASE_FIXTURE(StoredDrafts, "drafts discard deletes the drafts that are named, and frees their locks") {
    CHECK(listed({"discard", carols, "--by", "operator"}) == std::vector{carols});
    CHECK_THROWS_AS(static_cast<void>(db.resume(carols, "carol")), NotFound);
    CHECK(server.rows("SELECT resource, broken_by FROM holdfast.lock_breaks") ==
          std::vector<std::string>{"Prices|operator"});
    CHECK(listed({"discard", "--user", "martin"}) == std::vector{second, first});
    CHECK(server.value<int>("SELECT count(*) FROM holdfast.locks") == 0);
}

TEST_CASE_FIXTURE(StoredDrafts, "drafts discard deletes nothing unless all that is named exists") {
    CHECK(drafts({"discard"}).exit_code == 2);
    CHECK(drafts({"discard", "--user", "Martin"}).exit_code == 1);
    CHECK(drafts({"discard", carols, "--user", "martin"}).exit_code == 1);
    CHECK_CONTAINS(drafts({"discard", first, "mistyped"}).errors, "Cannot discard the draft mistyped");
    CHECK(db.drafts().list().size() == 3);
}

TEST_CASE("drafts says so when a database has no tables of Holdfast's") {
    const TestDatabase empty;
    CHECK_CONTAINS(run_holdfast(empty.url(), {"drafts", "list"}).errors, "holdfast migrate up");
}

}  // namespace holdfast::testing
