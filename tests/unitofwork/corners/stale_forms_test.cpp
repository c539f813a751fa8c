#include "overlap.hpp"

namespace holdfast::testing {
namespace {

/// A form showed 10 ropes, and 7 have been sold since.
struct OldForm : Shop {
    OldForm() {
        meanwhile([](BusinessTransaction& other) { other.adjust(&Product::stock, "rope", -7); });
    }

    Product& open() { return tx.edit<Product>("rope", shown, depends_on(&Product::price)); }
    std::string stored() { return server.value("SELECT name || ' ' || stock FROM products WHERE code = 'rope'"); }

    ETag shown = db.retry("martin", [](BusinessTransaction& form) { return form.etag(form.read<Product>("rope")); });
    BusinessTransaction tx = db.begin("martin");
};

/// One tab has suspended further work since `stale` resumed their draft.
struct TwoTabs : Shop {
    TwoTabs() {
        stale.edit<Customer>(7);
        draft = stale.suspend();
        stale = db.resume(draft, "martin");
        auto busy = db.resume(draft, "martin");
        busy.edit<Customer>(7).name = "typed";
        busy.suspend();
    }

    void check_newer_work_commits() {
        auto again = db.resume(draft, "martin");
        again.commit();
        CHECK(db.read<Customer>(7).name == "typed");
    }

    BusinessTransaction stale = db.begin("martin");
    std::string draft;
};

}  // namespace

TEST_CASE_FIXTURE(OldForm, "a tag that is stale only in a counter refuses a change to that counter") {
    SUBCASE("at once") {
        open().stock = 15;
    }
    SUBCASE("before a draft") {
        open().stock = 15;
        next_request(tx);
    }
    SUBCASE("after a draft") {
        open();
        next_request(tx);
        tx.edit<Product>("rope", depends_on(&Product::price)).stock = 15;
    }
    SUBCASE("back to what the form showed") {
        open().stock = 10;
    }
    SUBCASE("by a removal") {
        open();
        tx.remove<Product>("rope");
    }
    SUBCASE("by a removal with the tag") {
        tx.remove<Product>("rope", shown);
    }
    CHECK(stale_after([&] { tx.validate(); }) == Lines{"changed products rope"});
    CHECK(stale_after([&] { tx.commit(); }) == Lines{"changed products rope"});
    CHECK(stored() == "Rope 3");
}

TEST_CASE_FIXTURE(OldForm, "a tag that is stale only in a counter lets other edits and differences pass") {
    Product& rope = open();
    rope.name = "Hemp";
    tx.adjust(&Product::stock, "rope", 1);
    CHECK(tx.etag(rope) == shown);
    tx.commit();
    CHECK(tx.etag(rope) != shown);
    CHECK(stored() == "Hemp 4");
}

TEST_CASE_FIXTURE(OldForm,
                  "a counter that was set on an old tag clashes in a rebase, and commits once that is settled") {
    open().stock = 15;
    const std::vector<Clash> clashes = tx.rebase();
    REQUIRE(clashes.size() == 1);
    CHECK(clashes[0].differences.at(0).theirs == "3");
    next_request(tx);
    tx.resolve(clashes[0].id, Resolution::keep_mine);
    tx.commit();
    CHECK(stored() == "Rope 15");
}

TEST_CASE_FIXTURE(TwoTabs, "a stale tab takes neither the draft nor its locks from the newer one") {
    SUBCASE("by abandoning") {
        CHECK(stale_after([&] { stale.abandon(); }) == Lines{"draft "});
    }
    SUBCASE("by unlocking") {
        CHECK(stale_after([&] { stale.unlock<Customer>(7); }) == Lines{"draft "});
    }
    SUBCASE("by ending") {
        stale = db.begin("martin");
    }
    check_newer_work_commits();
}

TEST_CASE_FIXTURE(TwoTabs, "a stale tab may abandon once it has chosen to replace the newer one") {
    stale.resolve(stale.rebase().at(0).id, Resolution::keep_mine);
    stale.abandon();
    CHECK(db.drafts().list().empty());
    CHECK(db.locks().locks().empty());
}

}  // namespace holdfast::testing
