#include "depot.hpp"
#include "overlap.hpp"

namespace holdfast::testing {
namespace {

struct Stocked : Depot {
    BusinessTransaction reserving(int amount, const std::string& user = "martin") const {
        auto tx = db.begin(user);
        tx.reserve(&Article::stock, 1, amount, std::chrono::minutes{15});
        return tx;
    }

    void take(int amount) const {
        meanwhile([&](BusinessTransaction& tx) { tx.adjust(&Article::stock, 1, -amount); });
    }

    int left() const { return db.available(&Article::stock, 1); }
    int stored() const { return db.read<Article>(1).stock; }
    void lapse() { server.run("UPDATE holdfast.reservations SET expires_at = now()"); }
};

}  // namespace

TEST_CASE_FIXTURE(Stocked, "what a draft has reserved is still there at the commit, whoever else writes") {
    auto tx = reserving(7);
    next_request(tx);
    CHECK((left() == 3 && stored() == 10));
    CHECK(second.available(&Article::stock, 1) == 10);
    CHECK(second.reservations().list().empty());

    auto restocking = db.begin("olga");
    restocking.adjust(&Article::stock, 1, 100);
    CHECK_THROWS_AS(restocking.reserve(&Article::stock, 1, 4), ConstraintViolation);
    CHECK(thrown<ConstraintViolation>([&] { take(4); }).facts().key == "1");
    CHECK_THROWS_AS(meanwhile([](BusinessTransaction& other) { other.edit<Article>(1).stock = 6; }),
                    ConstraintViolation);
    CHECK_THROWS_AS(meanwhile([](BusinessTransaction& other) { other.remove<Article>(1); }), ConstraintViolation);
    take(3);
    CHECK(tx.changes().at(0).adjustments.at(0).reserved == 7);
    CHECK(relay.round_trips_of([&] { tx.commit(); }) == 1);
    CHECK(stored() == 0);
    CHECK(db.reservations().list().empty());
    CHECK_THROWS_AS(take(1), ConstraintViolation);
}

TEST_CASE_FIXTURE(Depot, "a reservation alone outdates no message") {
    auto tx = db.begin("martin");
    tx.reserve(&Article::stock, 1, 3);
    tx.publish("sold", "1", "3");
    tx.rebase();
    CHECK(!tx.messages().at(0).outdated);
}

TEST_CASE_FIXTURE(Stocked, "a reservation can be changed, renewed and released") {
    auto tx = reserving(3);
    tx.reserve(&Article::stock, 1, 10);
    CHECK_THROWS_AS(tx.reserve(&Article::stock, 1, 11), ConstraintViolation);
    CHECK(left() == 0);
    tx.release(&Article::stock, 1);
    CHECK((left() == 10 && tx.changes().empty()));

    tx.reserve(&Article::stock, 1, 5);
    const std::string draft = tx.suspend();
    server.run("UPDATE holdfast.reservations SET expires_at = now() + '1 min'; UPDATE articles SET stock = 3");
    db.drafts().hand_over(draft, "martin", "olga");
    tx = db.resume(draft, "olga");
    const Reservation renewed = db.reservations().list("olga").at(0);
    CHECK(renewed.expires_at > now() + std::chrono::minutes{10});
    tx.reserve(&Article::stock, 1, 4);  // more than is stored, but no more than it had
    tx.reserve(&Article::stock, 1, 2);
    tx.commit();
    CHECK(stored() == 1);
}

TEST_CASE_FIXTURE(Stocked,
                  "a lapsed reservation commits if enough is left, and is otherwise refused with the work kept") {
    auto tx = reserving(6);
    tx.edit<Article>(1, depends_on(&Article::name)).name = "typed";
    lapse();
    next_request(tx);
    CHECK(left() == 10);
    auto other = reserving(5, "olga");
    CHECK_THROWS_AS(tx.commit(), ConstraintViolation);
    lapse();
    tx.commit();
    CHECK((stored() == 4 && db.read<Article>(1).name == "typed"));
    CHECK_THROWS_AS(other.commit(), ConstraintViolation);
}

TEST_CASE_FIXTURE(Stocked, "a reservation goes with the work that it is part of") {
    reserving(1);
    CHECK(left() == 10);
    auto tx = reserving(2);
    tx.abandon();
    CHECK(left() == 10);

    tx = reserving(3);
    const std::string draft = tx.suspend();
    {
        auto dropped = db.resume(draft, "martin");
        dropped.reserve(&Article::stock, 1, 8);
    }
    CHECK(left() == 7);
    auto older = db.resume(draft, "martin");
    tx = db.resume(draft, "martin");
    tx.suspend();
    CHECK_THROWS_AS(older.release(&Article::stock, 1), Conflict);
    CHECK(left() == 7);
    db.drafts().discard(draft, "operator");
    CHECK(left() == 10);

    tx = reserving(4);
    tx.remove<Article>(1);
    tx.suspend();
    CHECK(left() == 10);
}

TEST_CASE_FIXTURE(Stocked, "a reservation waits out a commit that takes the stock") {
    auto seller = db.begin("olga");
    seller.adjust(&Article::stock, 1, -6);
    CHECK_THROWS_AS(PausedCommit(*this, seller).finish_during([&] { reserving(5); }), ConstraintViolation);
}

TEST_CASE("a draft with a reservation is in a format that the previous release refuses") {
    Model model;
    model.entity<Product>("products").key(&Product::code, "code").reservable(&Product::stock, "stock");
    Shop shop{model};
    auto tx = shop.db.begin("martin");
    tx.reserve(&Product::stock, "rope", 1);
    tx.suspend();
    CHECK(shop.server.value<int>("SELECT format FROM holdfast.drafts") == 2);
}

TEST_CASE_FIXTURE(Stocked, "what cannot be reserved is refused by name") {
    auto tx = db.begin("martin");
    CHECK_THROWS_AS(tx.reserve(&Article::stock, 99, 1), NotFound);
    CHECK_THROWS_AS(db.available(&Article::stock, 99), NotFound);
    CHECK_THROWS_AS(tx.reserve(&Article::stock, 1, -1), ValueError);
    CHECK_THROWS_AS(tx.reserve(&Article::stock, 1, Decimal{"0.5"}), ValueError);
    CHECK_THROWS_AS(tx.reserve(&Article::stock, 1, 1, std::chrono::seconds{0}), UsageError);
    CHECK_THROWS_AS(tx.reserve(&Article::price, 1, 1), UsageError);
    CHECK(tx.changes().empty());

    Model model;
    map_articles(model).counter(&Article::stock, "stock").history();
    tx = Database{server.url(), model}.for_tenant("1").begin("martin");
    tx.adjust(&Article::stock, 1, -1);
    CHECK_CONTAINS(thrown<UsageError>([&] { tx.commit(); }).what(), "reservable");
}

}  // namespace holdfast::testing
