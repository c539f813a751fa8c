#include "guard/guarded.hpp"
#include "overlap.hpp"

namespace holdfast::testing {
namespace {

Model orders_under_customers() {
    Model model;
    model.entity<Customer>("customers").key(&Customer::id, "id").column(&Customer::name, "name");
    model.entity<Order>("orders")
        .key(&Order::id, "id")
        .column(&Order::customer_id, "customer_id")
        .column(&Order::note, "note")
        .locked_by<Customer>(&Order::customer_id);
    return model;
}

const LockOwner night_job{"job 1", "olga"};

}  // namespace

TEST_CASE("a lock on an aggregate's name waits out a commit that comes under it") {
    Shop shop{orders_under_customers()};
    std::string name = shop.db.resource<Order>(42);
    bool by_transaction = false;
    SUBCASE("its own name") {}
    SUBCASE("its owner's name") {
        name = shop.db.resource<Customer>(7);
    }
    SUBCASE("in a business transaction") {
        by_transaction = true;
    }
    auto tx = shop.db.begin("martin");
    tx.edit<Order>(42).note = "slow";
    auto job = shop.db.begin("olga");
    std::optional<std::string> seen;
    PausedCommit{shop, tx}.finish_during([&] {
        by_transaction ? job.lock(name) : void(shop.db.locks().acquire(night_job, {name, LockMode::shared}));
        seen = shop.db.read<Order>(42).note;
    });
    CHECK(seen == "slow");

    auto late = shop.db.begin("david");
    late.edit<Order>(42).note = "late";
    CHECK(thrown<LockDenied>([&] { late.commit(); }).holders().at(0).resource == name);
}

TEST_CASE("a name is understood when its schema, table and key have dots and slashes") {
    Model model;
    model.entity<Product>({"a.b/c", "d/e.f"}).key(&Product::code, "code");
    Shop shop{model, {}, R"(CREATE SCHEMA "a.b/c"; CREATE TABLE "a.b/c"."d/e.f" (code text PRIMARY KEY))"};
    auto tx = shop.db.begin("martin");
    tx.add(Product{.code = "g.h/i"});
    bool found = false;
    PausedCommit{shop, tx}.finish_during([&] {
        shop.db.locks().acquire(night_job, {shop.db.resource<Product>("g.h/i")});
        found = shop.db.find<Product>("g.h/i").has_value();
    });
    CHECK(found);
}

TEST_CASE("a lock by name that waits for a slow commit lets others pass, and gives up in the end") {
    Shop shop;
    const Database hasty{
        shop.server.url(), shop_model(), {.pool = {.timeouts = {.statement = std::chrono::milliseconds{200}}}}};
    auto tx = shop.db.begin("martin");
    tx.edit<Order>(42).note = "slow";
    PausedCommit paused{shop, tx};
    CHECK_THROWS_AS(hasty.locks().acquire(night_job, {"public.orders/42"}), Unavailable);
    hasty.locks().acquire_all(night_job, {{"public.products/rope"}, {"example.com/orders"}});

    auto waiting = std::async(std::launch::async, [&] { shop.db.locks().acquire(night_job, {"public.orders/42"}); });
    shop.server.wait_for_blocked(2);
    shop.meanwhile([](BusinessTransaction& other) { other.edit<Order>(41).note = "passes"; });
    paused.finish();
    waiting.get();
}

TEST_CASE_FIXTURE(Shop, "a lock on the name of a missing aggregate keeps others from adding it") {
    db.locks().acquire_all(night_job, {{db.resource<Product>("oar")}, {db.resource<Customer>(9)}});
    CHECK_THROWS_AS(meanwhile([](BusinessTransaction& tx) { tx.add(Product{.code = "oar"}); }), LockDenied);
    CHECK_THROWS_AS(meanwhile([](BusinessTransaction& tx) { tx.add(Customer{.id = 9}); }), LockDenied);
    CHECK_THROWS_AS(db.import <Customer>("martin", std::vector<Customer>{{}, {.id = 9}}), LockDenied);

    meanwhile([&](BusinessTransaction& tx) {
        tx.lock(db.resource<Product>("sail"));
        tx.add(Product{.code = "sail"});
    });
}

TEST_CASE("a guarded writer respects both names of an aggregate that is locked by another") {
    Guarded shop{orders_under_customers()};
    shop.db.locks().acquire(night_job, {"public.orders/43"});
    CHECK(outcome(shop.server, "UPDATE orders SET note = 'plain' WHERE id = 43") == locked_out);

    PlainConnection writer = shop.server.connect();
    writer.run("BEGIN; UPDATE orders SET note = 'plain' WHERE id = 42");
    auto seen = std::async(std::launch::async, [&] {
        shop.db.locks().acquire(night_job, {"public.customers/7"});
        return shop.db.read<Order>(42).note;
    });
    shop.server.wait_for_blocked();
    writer.run("COMMIT");
    CHECK(seen.get() == "plain");
}

}  // namespace holdfast::testing
