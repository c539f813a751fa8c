#include "shop.hpp"

namespace holdfast::testing {
namespace {

struct Drafted : Shop {
    Drafted() {
        auto tx = db.begin("martin");
        CHECK(tx.revision().empty());
        tx.edit<Customer>(7).name = "Ada L.";
        draft = tx.suspend();
        revision = tx.revision();
    }

    std::string draft;
    std::string revision;
};

}  // namespace

TEST_CASE_FIXTURE(Drafted, "a form from an older tab is refused before it overwrites anything") {
    auto newer = db.resume(draft, "martin", revision);
    CHECK(newer.revision() == revision);
    newer.edit<Customer>(7).name = "Ada Lovelace";
    newer.suspend();
    for (const std::string& older : {revision, std::string{}}) {
        const auto conflict = thrown<Conflict>([&] { static_cast<void>(db.resume(draft, "martin", older)); });
        CHECK(conflict.stale().at(0).kind == Stale::Kind::draft);
    }
    auto last = db.resume(draft, "martin", newer.revision());
    last.commit();
    CHECK(db.read<Customer>(7).name == "Ada Lovelace");
    CHECK_THROWS_AS(static_cast<void>(db.resume(draft, "martin", revision)), AlreadyCommitted);
}

TEST_CASE_FIXTURE(Drafted, "a preview shows the differences and changes nothing") {
    const std::string state = "SELECT d::text, l::text FROM holdfast.drafts d, holdfast.locks l";
    const Lines before = server.rows(state);
    const Preview preview = db.preview(draft, "martin");
    CHECK(preview.revision == revision);
    REQUIRE(preview.changes.size() == 1);
    CHECK(preview.changes[0].differences.at(0).base == "Ada");
    CHECK(preview.changes[0].differences.at(0).mine == "Ada L.");
    CHECK(server.rows(state) == before);
    CHECK_THROWS_AS(db.preview(draft, "olga"), NotFound);
    CHECK_THROWS_AS(db.for_tenant("1").preview(draft, "martin"), NotFound);
}

TEST_CASE_FIXTURE(Drafted, "a draft changes hands with its locks, and its former user's tab can do no more") {
    auto tab = db.resume(draft, "martin");
    const std::string handed = db.drafts().hand_over(draft, "martin", "olga", revision);
    CHECK(server.value("SELECT user_name FROM holdfast.locks") == "olga");
    CHECK(db.drafts().list("olga").size() == 1);
    CHECK_THROWS_AS(static_cast<void>(db.resume(draft, "martin")), NotFound);
    CHECK_THROWS_AS(tab.commit(), Conflict);
    CHECK_THROWS_AS(tab.suspend(), Conflict);
    CHECK_THROWS_AS(tab.abandon(), Conflict);
    CHECK_THROWS_AS(tab.rebase(), NotFound);

    auto tx = db.resume(draft, "olga", handed);
    tx.commit();
    CHECK(db.read<Customer>(7).name == "Ada L.");
    CHECK(server.rows("SELECT FROM holdfast.locks").empty());
}

TEST_CASE_FIXTURE(Drafted, "only the draft that was meant is handed over, and only once") {
    CHECK_THROWS_AS(db.drafts().hand_over(draft, "olga", "eve"), NotFound);
    CHECK_THROWS_AS(db.for_tenant("1").drafts().hand_over(draft, "martin", "eve"), NotFound);
    CHECK_THROWS_AS(db.drafts().hand_over(draft, "martin", "eve", "older"), Conflict);
    CHECK_THROWS_AS(db.drafts().hand_over(draft, "martin", ""), UsageError);
    CHECK(server.value("SELECT user_name FROM holdfast.locks") == "martin");
    relay.cut_after("drafted_by");
    db.drafts().hand_over(draft, "martin", "olga", revision);
    CHECK(server.rows("SELECT user_name, drafted_by FROM holdfast.drafts") == Lines{"olga|{martin}"});
}

}  // namespace holdfast::testing
