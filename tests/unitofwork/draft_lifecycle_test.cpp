#include "lock_witness.hpp"

#include <future>
#include <set>

namespace holdfast::testing {
namespace {

/// Martin's stored draft renames Ada, and so holds her lock.
struct StoredDraft : Shop {
    std::string draft = [this] {
        auto tx = db.begin("martin");
        tx.edit<Customer>(7).name = "Adele";
        return tx.suspend("Rename Ada");
    }();

    BusinessTransaction tab_noting(const std::string& note) const {
        auto tx = db.resume(draft, "martin");
        tx.edit<Order>(41).note = note;
        return tx;
    }

    std::string drafted_note() const {
        auto tx = db.resume(draft, "martin");
        return tx.read<Order>(41).note.value_or("none");
    }

    Lines stored() {
        return server.rows("SELECT name, note FROM customers, orders WHERE customers.id = 7 AND orders.id = 41");
    }
};

std::string outcome_of_tab(const std::function<void()>& call) {
    try {
        call();
        return "won";
    } catch (const Conflict& conflict) {
        return conflict.stale().at(0).kind == Stale::Kind::draft ? "stale draft" : "stale data";
    } catch (const AlreadyCommitted&) {
        return "already committed";
    }
}

}  // namespace

TEST_CASE_FIXTURE(Shop, "a hundred open drafts hold no transaction, connection or row lock") {
    std::vector<BusinessTransaction> open;
    std::set<std::string> ids;
    for (int i = 0; i < 100; ++i) {
        auto tx = db.begin("clerk " + std::to_string(i));
        tx.edit<Order>(42).note = std::to_string(i);
        tx.lock("desk " + std::to_string(i));
        open.push_back(db.resume(*ids.insert(tx.suspend()).first, tx.user()));
    }
    CHECK(ids.size() == 100);
    CHECK(ids.begin()->size() >= 32);
    CHECK(db.drafts().list().size() == 100);
    CHECK(db.pool().status().in_use == 0);
    CHECK(server.value<int>("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
                            "AND backend_type = 'client backend' AND xact_start IS NOT NULL "
                            "AND pid <> pg_backend_pid()") == 0);
    server.run("BEGIN; LOCK orders, holdfast.drafts, holdfast.locks NOWAIT; ROLLBACK");
}

TEST_CASE_FIXTURE(StoredDraft, "suspending and resuming are one round trip each, and keep the id and the title") {
    auto tx = db.begin("nobody");
    CHECK(relay.round_trips_of([&] { tx = db.resume(draft, "martin"); }) == 1);
    CHECK(relay.round_trips_of([&] { CHECK(tx.suspend() == draft); }) == 1);
    CHECK(db.drafts().list().at(0).title == "Rename Ada");
    CHECK(tx.read<Customer>(7).name == "Adele");
    CHECK_THROWS_AS(tx.commit(), UsageError);
    CHECK_THROWS_AS(tx.suspend(), UsageError);
    CHECK_THROWS_AS(tx.edit<Customer>(7), UsageError);
    CHECK_THROWS_AS(tx.read<Customer>(8), UsageError);
}

TEST_CASE_FIXTURE(StoredDraft, "only its user can resume a draft") {
    const Lines lease = server.rows("TABLE holdfast.locks");
    CHECK_THROWS_AS((void)db.resume(draft, "david"), NotFound);
    CHECK(server.rows("TABLE holdfast.locks") == lease);
    for (const std::string& unknown : Lines{"", "'; --", std::string(draft.size(), '0'), draft + "0", "caf\xe9",
                                            draft + std::string(1, '\0'), db.drafts().list().at(0).owner}) {
        CAPTURE(unknown);
        CHECK_THROWS_AS((void)db.resume(unknown, "martin"), NotFound);
    }
}

TEST_CASE_FIXTURE(StoredDraft, "resuming a committed draft gives its receipt") {
    auto tx = tab_noting("done");
    tx.commit();
    const auto error = thrown<AlreadyCommitted>([&] { (void)db.resume(draft, "martin"); });
    CHECK(error.same_content());
    CHECK(error.receipt().user == "martin");
    CHECK(error.receipt().written.size() == 2);
    CHECK_THROWS_AS((void)db.resume(draft, "david"), NotFound);
}

TEST_CASE_FIXTURE(StoredDraft, "a resumed transaction that is dropped or fails leaves the draft as it was") {
    tab_noting("dropped");
    {
        auto tx = tab_noting("refused");
        tx.edit<Order>(41).lines[0].quantity = 0;
        CHECK_THROWS_AS(tx.commit(), ConstraintViolation);
    }
    CHECK(drafted_note() == "none");
    CHECK(live_locks(server) == Lines{"customers/7|exclusive|martin"});
}

TEST_CASE_FIXTURE(StoredDraft, "a draft that is gone cannot be resumed, suspended or committed") {
    auto tx = tab_noting("late");
    SUBCASE("abandoned") {
        auto other_tab = tab_noting("other");
        other_tab.abandon();
        CHECK(live_locks(server).empty());
    }
    SUBCASE("discarded") {
        CHECK(db.drafts().discard(draft, "olga"));
        CHECK_FALSE(db.drafts().discard(draft, "olga"));
        CHECK(live_locks(server).empty());
    }
    CHECK(db.drafts().list().empty());
    CHECK_THROWS_AS((void)db.resume(draft, "martin"), NotFound);
    CHECK(outcome_of_tab([&] { tx.suspend(); }) == "stale draft");
    CHECK(outcome_of_tab([&] { tx.validate(); }) == "stale draft");
    CHECK(outcome_of_tab([&] { tx.commit(); }) == "stale draft");
    CHECK(stored() == Lines{"Ada|NULL"});

    // The work in hand is not lost.
    const Clash clash = tx.rebase().at(0);
    CHECK(clash.kind == Clash::Kind::draft);
    tx.resolve(clash.id, Resolution::keep_mine);
    tx.relock();
    next_request(tx);
    tx.commit();
    CHECK(stored() == Lines{"Adele|late"});
}

TEST_CASE_FIXTURE(StoredDraft, "an expired draft cannot be resumed, and is cleared in passing") {
    server.run("UPDATE holdfast.drafts SET expires_at = clock_timestamp()");
    CHECK(db.drafts().list().empty());
    CHECK_THROWS_AS((void)db.resume(draft, "martin"), NotFound);
    const Database restarted{server.url(), shop_model()};
    auto tx = restarted.begin("david");
    tx.suspend();
    CHECK(server.rows("SELECT user_name FROM holdfast.drafts") == Lines{"david"});
}

TEST_CASE_FIXTURE(StoredDraft, "drafts are listed by user, the latest first") {
    for (const std::string user : {"david", "martin"}) {
        auto tx = db.begin(user);
        tx.suspend("Empty");
    }
    CHECK(db.drafts().list().size() == 3);
    CHECK(db.drafts().list("carol").empty());
    const std::vector<Draft> drafts = db.drafts().list("martin");
    REQUIRE(drafts.size() == 2);
    CHECK(drafts[0].title == "Empty");
    CHECK(drafts[1].id == draft);
    CHECK(drafts[1].bytes > drafts[0].bytes);
    CHECK(std::chrono::round<std::chrono::minutes>(drafts[1].expires_at - drafts[1].suspended_at) ==
          std::chrono::days{30});
}

TEST_CASE_FIXTURE(StoredDraft, "of two tabs the first wins, also when they race") {
    const auto finish = [](BusinessTransaction& tab, bool commits) {
        return outcome_of_tab([&] { commits ? tab.commit() : (void)tab.suspend(); });
    };
    for (const int variant : {0, 1, 2, 3, 4, 5, 6, 7}) {
        const bool first_commits = (variant & 1) != 0;
        const bool second_commits = (variant & 2) != 0;
        const bool racing = (variant & 4) != 0;
        CAPTURE(variant);
        const std::string note = "first " + std::to_string(variant);
        auto first = tab_noting(note);
        auto second = tab_noting("second");
        if (racing) {
            PlainConnection barrier = server.connect();
            barrier.run("BEGIN; SELECT FROM holdfast.drafts FOR UPDATE");
            auto first_end = std::async(std::launch::async, [&] { return finish(first, first_commits); });
            server.wait_for_blocked(1);
            auto second_end = std::async(std::launch::async, [&] { return finish(second, second_commits); });
            server.wait_for_blocked(2);
            barrier.run("ROLLBACK");
            CHECK(first_end.get() == "won");
            CHECK(second_end.get() == (first_commits ? "already committed" : "stale draft"));
        } else {
            CHECK(finish(first, first_commits) == "won");
            CHECK(finish(second, second_commits) == (first_commits ? "already committed" : "stale draft"));
        }
        CHECK(second.edit<Order>(41).note == "second");
        if (first_commits) {
            CHECK(stored() == Lines{"Adele|" + note});
            CHECK(db.drafts().list().empty());
            CHECK_THROWS_AS(second.abandon(), AlreadyCommitted);
            auto next = db.begin("martin");
            draft = next.suspend();
        } else {
            CHECK(drafted_note() == note);
        }
    }
}

TEST_CASE_FIXTURE(StoredDraft, "the later tab can replace the draft, but only by saying so") {
    auto first = tab_noting("first");
    auto second = tab_noting("second");
    first.suspend();
    const std::string clash = second.rebase().at(0).id;
    CHECK_THROWS_AS(second.resolve(clash, Resolution::take_theirs), UsageError);
    CHECK_THROWS_AS(second.accept(clash), UsageError);
    CHECK_THROWS_AS(second.commit(), UsageError);
    CHECK_THROWS_AS(second.suspend(), Conflict);
    CHECK(drafted_note() == "first");
    second.resolve(clash, Resolution::keep_mine);
    CHECK(second.suspend() == draft);
    CHECK(drafted_note() == "second");
}

TEST_CASE_FIXTURE(StoredDraft, "a suspend whose answer is lost does not conflict with itself") {
    auto tx = db.begin("martin");
    SUBCASE("the first") {
        tx.edit<Order>(41).note = "kept";
    }
    SUBCASE("a later one") {
        tx = tab_noting("kept");
    }
    relay.cut_after("COMMIT");
    draft = tx.suspend();
    CHECK(relay.cuts() == 1);
    CHECK(drafted_note() == "kept");
}

TEST_CASE_FIXTURE(StoredDraft, "work goes on after a suspend that was stored but never answered") {
    auto tx = tab_noting("unanswered");
    tx.edit<Customer>(8);
    relay.cut_after("COMMIT", [&] { relay.refuse(); });
    CHECK(thrown<Error>([&] { tx.suspend(); }).stored() == Stored::unknown);
    relay.refuse(false);
    SUBCASE("by suspending again") {
        auto other_tab = tab_noting("other");
        tx.edit<Order>(41).note = "again";
        tx.suspend();
        CHECK_THROWS_AS(other_tab.suspend(), Conflict);
        CHECK(drafted_note() == "again");
    }
    SUBCASE("by committing") {
        tx.commit();
        CHECK(stored() == Lines{"Adele|unanswered"});
        CHECK(db.drafts().list().empty());
    }
    SUBCASE("by resuming") {
        tx = db.resume(draft, "martin");
        CHECK(live_locks(server).size() == 2);
    }
}

TEST_CASE_FIXTURE(Shop, "repeating a first suspend does not revive the draft once it is committed") {
    auto tx = db.begin("martin");
    tx.edit<Order>(41).note = "once";
    relay.cut_after("COMMIT", [&] { relay.refuse(); });
    CHECK_THROWS_AS(tx.suspend(), Error);
    relay.refuse(false);
    auto other_tab = db.resume(db.drafts().list().at(0).id, "martin");
    other_tab.commit();
    CHECK(thrown<AlreadyCommitted>([&] { tx.suspend(); }).same_content());
    CHECK(db.drafts().list().empty());
}

TEST_CASE("a draft past the size limit is refused, and its work can still be committed") {
    Shop shop{shop_model(), {.draft_bytes = 5'000}};
    auto tx = shop.db.begin("martin");
    tx.edit<Order>(41).note = std::string(4'000, 'x');
    shop.next_request(tx);
    tx.edit<Order>(41).note = std::string(5'000, 'x');
    CHECK_CONTAINS(thrown<Error>([&] { tx.suspend(); }).what(), "draft_bytes");
    tx.commit();
    CHECK(shop.server.value<int>("SELECT length(note) FROM orders WHERE id = 41") == 5'000);
}

}  // namespace holdfast::testing
