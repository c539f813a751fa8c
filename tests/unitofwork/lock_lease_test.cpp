#include "lock_witness.hpp"

#include <stdexcept>

namespace holdfast::testing {
namespace {

using namespace std::chrono_literals;

/// Martin has renamed Ada, under the lock that this takes.
struct AdaInEdit : Shop {
    BusinessTransaction martin = db.begin("martin");

    AdaInEdit() { martin.edit<Customer>(7).name = "Adele"; }

    std::string stored_name() { return server.value("SELECT name FROM customers WHERE id = 7"); }
};

}  // namespace

TEST_CASE("a lease is the call's, else the entity's, else the database's") {
    Model model;
    model.entity<Customer>("customers").key(&Customer::id, "id").locking(Locking::exclusive_write, 2min);
    model.entity<Order>("orders").key(&Order::id, "id").locking(Locking::exclusive_write);
    Shop shop{model, {.locks = {.lease = 7min}}};
    auto tx = shop.db.begin("martin");
    tx.edit<Customer>(7);
    tx.lock<Customer>(8, {.lease = 1min});
    tx.edit<Order>(41);
    tx.lock("year end");
    const auto minutes_left = [&] {
        return shop.server.rows(
            "SELECT ceil(extract(epoch FROM expires_at - clock_timestamp()) / 60) FROM holdfast.locks "
            "ORDER BY resource");
    };
    const Lines expected{"2", "1", "7", "7"};
    CHECK(minutes_left() == expected);

    const auto age = [&] { shop.server.run("UPDATE holdfast.locks SET expires_at = now() + interval '61 min'"); };
    age();
    tx.renew_locks();
    CHECK(minutes_left() == expected);
    age();
    const std::string draft = tx.suspend();
    CHECK(minutes_left() == expected);
    age();
    tx = shop.db.resume(draft, "martin");
    CHECK(minutes_left() == expected);
    CHECK(tx.locks().at(0).expires_at == shop.db.locks().locks().at(0).expires_at);
    lapse_locks_of(shop.server, "martin");
    tx.relock();
    CHECK(minutes_left() == expected);
}

TEST_CASE_FIXTURE(AdaInEdit, "a former holder can neither renew, release nor commit over the new one") {
    lapse_locks_of(server, "martin");
    auto david = db.begin("david");
    david.edit<Customer>(7);
    const Lines davids_lock = server.rows("TABLE holdfast.locks");

    CHECK(thrown<LockLost>([&] { martin.renew_locks(); }).lost().at(0).holders.at(0).user == "david");
    CHECK(martin.locks().empty());
    CHECK_THROWS_AS(martin.validate(), LockLost);
    CHECK_CONTAINS(thrown<LockLost>([&] { martin.commit(); }).what(), "david");
    CHECK_THROWS_AS(martin.relock(), LockDenied);
    CHECK_THROWS_AS(martin.commit(), LockLost);
    martin.unlock<Customer>(7);
    CHECK_THROWS_AS(martin.commit(), Error);
    martin.abandon();

    CHECK(stored_name() == "Ada");
    CHECK(server.rows("TABLE holdfast.locks") == davids_lock);
    auto carol = db.begin("carol");
    CHECK_THROWS_AS(carol.edit<Customer>(7), LockDenied);
}

TEST_CASE_FIXTURE(AdaInEdit, "a lapsed lease is revived by nothing but locking again, which keeps the edits") {
    lapse_locks_of(server, "martin");
    next_request(martin);
    next_request(martin);
    CHECK(martin.locks().empty());
    CHECK(martin.edit<Customer>(7).name == "Adele");
    CHECK(live_locks(server).empty());
    const LostLock lost = thrown<LockLost>([&] { martin.commit(); }).lost().at(0);
    CHECK(lost.resource == "public.customers/7");
    CHECK(lost.holders.empty());
    CHECK_FALSE(lost.broken_by);

    martin.relock();
    CHECK(live_locks(server) == Lines{"customers/7|exclusive|martin"});
    martin.commit();
    CHECK(stored_name() == "Adele");
}

TEST_CASE_FIXTURE(AdaInEdit, "locking again does not hide what was written meanwhile") {
    lapse_locks_of(server, "martin");
    meanwhile([](BusinessTransaction& tx) { tx.edit<Customer>(7).credit_limit = Decimal{5}; });
    martin.relock();
    CHECK_THROWS_AS(martin.commit(), Conflict);
    CHECK(martin.rebase().empty());
    martin.commit();
    CHECK(server.rows("SELECT name, credit_limit FROM customers WHERE id = 7") == Lines{"Adele|5.00"});
}

TEST_CASE_FIXTURE(Shop, "a holder whose row was removed after its lease can still save the rest") {
    server.run("INSERT INTO customers VALUES (9, 'Cleo', 1)");
    auto martin = db.begin("martin");
    martin.edit<Customer>(9).name = "Clea";
    martin.edit<Customer>(7).name = "Adele";
    lapse_locks_of(server, "martin");
    meanwhile([](BusinessTransaction& tx) { tx.remove<Customer>(9); });
    martin.relock();
    CHECK_THROWS_AS(martin.commit(), Conflict);
    martin.resolve(martin.rebase().at(0).id, Resolution::take_theirs);
    martin.commit();
    CHECK(server.rows("SELECT name FROM customers ORDER BY id") == Lines{"Adele", "Brian"});
}

TEST_CASE_FIXTURE(AdaInEdit, "a broken lock names who broke it") {
    const std::string draft = martin.suspend();
    db.locks().break_locks({.user = "martin"}, "olga");
    martin = db.resume(draft, "martin");
    const auto error = thrown<LockLost>([&] { martin.commit(); });
    CHECK(error.lost().at(0).broken_by == "olga");
    CHECK_CONTAINS(error.what(), "olga");
    martin.relock();
    martin.commit();
    CHECK(stored_name() == "Adele");
}

TEST_CASE_FIXTURE(AdaInEdit, "an edit whose lock was given up waits for relock") {
    martin.unlock<Customer>(7);
    CHECK(live_locks(server).empty());
    next_request(martin);
    CHECK_THROWS_AS(martin.commit(), LockLost);
    CHECK(stored_name() == "Ada");
    martin.relock();
    martin.commit();
    CHECK(stored_name() == "Adele");
}

TEST_CASE_FIXTURE(AdaInEdit, "a lock that was given up and guards no edit is not missed") {
    martin.edit<Customer>(8);
    martin.lock("ledger");
    martin.unlock<Customer>(8);
    martin.unlock("ledger");
    auto david = db.begin("david");
    david.lock_all({"ledger", aggregate<Customer>(8)});
    martin.commit();
    CHECK(stored_name() == "Adele");
}

TEST_CASE_FIXTURE(Shop, "a lapsed lock on a name stops the commit too") {
    auto tx = db.begin("martin");
    tx.lock("ledger");
    tx.edit<Order>(41).note = "booked";
    lapse_locks_of(server, "martin");
    CHECK(thrown<LockLost>([&] { tx.commit(); }).lost().at(0).resource == "ledger");
}

TEST_CASE_FIXTURE(Shop, "a transaction that is dropped frees only the locks that no draft records") {
    SUBCASE("without a draft") {
        const auto fail = [&] {
            auto tx = db.begin("martin");
            tx.edit<Customer>(7);
            throw std::range_error{"the application's own"};
        };
        CHECK_THROWS_AS(fail(), std::range_error);
        auto tx = db.begin("martin");
        tx.edit<Customer>(7);
        tx = db.begin("martin");
        CHECK(live_locks(server).empty());
    }
    SUBCASE("with a draft") {
        auto tx = db.begin("martin");
        tx.edit<Customer>(7);
        next_request(tx);
        tx.edit<Customer>(8);
        tx = db.begin("martin");
        CHECK(live_locks(server) == Lines{"customers/7|exclusive|martin"});
    }
    SUBCASE("with a second tab, which has stored the same lock") {
        auto tx = db.begin("martin");
        const std::string draft = tx.suspend();
        tx = db.resume(draft, "martin");
        auto second_tab = db.resume(draft, "martin");
        tx.edit<Customer>(7);
        tx.edit<Customer>(8);
        second_tab.edit<Customer>(8).name = "Bryan";
        second_tab.suspend();
        tx = db.resume(draft, "martin");
        tx.commit();
        CHECK(live_locks(server).empty());
    }
    SUBCASE("with a second tab, which has stored no lock") {
        auto tx = db.begin("martin");
        const std::string draft = tx.suspend();
        tx = db.resume(draft, "martin");
        auto second_tab = db.resume(draft, "martin");
        tx.edit<Customer>(7);
        second_tab.commit();
        CHECK(live_locks(server).empty());
    }
}

TEST_CASE_FIXTURE(Shop, "a second attempt under one idempotency key leaves the first its locks") {
    auto first = db.begin("martin", {.idempotency_key = "form-1"});
    first.edit<Customer>(7).name = "Adele";
    {
        auto second = db.begin("martin", {.idempotency_key = "form-1"});
        CHECK_THROWS_AS(second.edit<Customer>(7), LockDenied);
    }
    first.commit();
    CHECK(server.value("SELECT name FROM customers WHERE id = 7") == "Adele");
}

}  // namespace holdfast::testing
