#include "boats.hpp"

#include <holdfast/testing/temporary_folder.hpp>
#include <holdfast/testing/test.hpp>

#include <sstream>

namespace holdfast::testing {
namespace {

/// The manual's own list, so that the two cannot drift apart.
std::vector<std::string> documented_grants() {
    std::vector<std::string> grants;
    std::istringstream page{read_file(HOLDFAST_OPERATIONS_PAGE)};
    for (std::string line; std::getline(page, line);) {
        if (line.starts_with("GRANT ")) {
            grants.push_back(line);
        }
    }
    return grants;
}

void use_every_feature(const std::string& url) {
    const Database db{url, boats_model(), {.locks = {.detect_deadlocks = true}, .install_schema = false}};
    auto tx = db.begin("ann", {.idempotency_key = "form"});
    tx.lock<Boat>(1);
    tx.edit<Boat>(1).name = "Cleo";
    tx.remove<Boat>(2);
    tx.assign_number(tx.add(Boat{.name = "Dot"}), &Boat::berth, "berths");
    tx.count<Boat>();
    const std::string draft = tx.suspend();

    auto rival = db.begin("bob");
    thrown<LockDenied>([&] { rival.lock<Boat>(1, {.wait = std::chrono::milliseconds{20}}); });
    rival.edit<Boat>(1).name = "Eve";
    db.locks().acquire({"job", "cy"}, {"harbour"});
    db.locks().break_locks({.resource = "harbour"}, "operator");

    auto resumed = db.resume(draft, "ann");
    resumed.commit();
    thrown<Conflict>([&] { rival.commit(); });
    db.drafts().discard(rival.suspend(), "operator");
    db.import <Boat>("ann", std::vector{Boat{.name = "Fay"}});
    CHECK(db.seeing(db.commit_token()).count<Boat>() == 3);
}

struct Restricted {
    TestDatabase server{boats_script};
    std::string url = server.url() + "&user=app";

    Restricted() {
        server.run("DO $$ BEGIN CREATE ROLE app LOGIN; EXCEPTION WHEN duplicate_object THEN END $$");
        server.run("REVOKE ALL ON SCHEMA public FROM PUBLIC; REVOKE TEMP ON DATABASE " + server.name() +
                   " FROM PUBLIC");
        Pool owner{server.url()};
        install_schema(owner);
    }

    void grant_all_but(const std::string& withheld) {
        for (const std::string& grant : documented_grants()) {
            if (grant != withheld) {
                server.run(grant);
            }
        }
    }
};

TEST_CASE_FIXTURE(Restricted, "the documented rights are enough for every feature, and for the clean-up") {
    grant_all_but("");
    server.run(
        "INSERT INTO holdfast.receipts (id, attempt, user_name, written, committed_at, expires_at) "
        "VALUES ('old', 'old', 'ann', '{}', '2000-01-01', '2000-02-01')");
    use_every_feature(url);
    CHECK(server.rows("SELECT FROM holdfast.receipts WHERE id = 'old'").empty());
}

TEST_CASE("each of the documented grants is needed") {
    REQUIRE_FALSE(documented_grants().empty());
    for (const std::string& grant : documented_grants()) {
        CAPTURE(grant);
        Restricted restricted;
        restricted.grant_all_but(grant);
        const auto error = thrown<Error>([&] { use_every_feature(restricted.url); });
        CHECK_CONTAINS(error.what(), contains(grant, "SCHEMA public") ? "boats" : "permission denied");
    }
}

}  // namespace
}  // namespace holdfast::testing
