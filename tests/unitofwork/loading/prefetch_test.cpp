#include "lock_witness.hpp"

#include <future>

namespace holdfast::testing {
namespace {

/// The round trips that `work` takes once its statements are prepared, and the transaction that it has worked in.
template <class Work>
std::pair<int, BusinessTransaction> warm_trips(const Shop& shop, const Work& work) {
    auto tx = shop.db.begin("martin");
    work(tx);
    tx = shop.db.begin("martin");
    const int trips = shop.relay.round_trips_of([&] { work(tx); });
    return {trips, std::move(tx)};
}

Model all_optimistic() {
    return shop_model(Locking::optimistic);
}

Model all_locked() {
    return shop_model(Locking::read_write, Locking::exclusive_write);
}

}  // namespace

TEST_CASE("prefetch loads several types in one trip, and asking for them takes none") {
    Shop shop{all_optimistic()};
    auto [trips, warm] = warm_trips(shop, [](BusinessTransaction& tx) {
        tx.prefetch({to_edit<Order>(42, with(&Order::customer_id)), to_read<Order>(41), to_edit<Order>(41),
                     to_read<Product>("rope"), to_read<Product>("rope"), to_read<Product>("oar"), to_edit<Order>(99)});
        tx.edit<Order>(42).lines.at(0).remarks.at(0).text = tx.read<Customer>(7).name;
        tx.edit<Order>(41).note = tx.read<Product>("rope").name;
        CHECK(tx.find<Product>("oar") == nullptr);
        CHECK_THROWS_AS(tx.edit<Order>(99), NotFound);
        tx.prefetch({to_read<Order>(42), to_read<Product>("oar")});
        tx.prefetch({});
    });
    CHECK(trips == 1);
    warm.commit();
    CHECK(shop.server.rows("SELECT note, text FROM orders, line_remarks WHERE orders.id = 41") == Lines{"Rope|Ada"});
}

TEST_CASE("prefetch takes a list of any length") {
    Shop shop{all_optimistic(), {}, "INSERT INTO orders SELECT n, 8, n FROM generate_series(100, 400, 2) n"};
    for (const int count : {2, 7, 12, 20, 300}) {
        const auto work = [count](BusinessTransaction& tx) {
            std::vector<LoadTarget> targets{to_read<Product>("rope")};
            for (int id = 100; id < 100 + count; ++id) {
                targets.push_back(to_edit<Order>(id, with(&Order::customer_id)));
            }
            tx.prefetch(targets);
            for (int id = 100; id < 100 + count; ++id) {
                const Order* order = tx.find<Order>(id);
                CHECK((order != nullptr ? order->note.value() : "none") == (id % 2 == 0 ? std::to_string(id) : "none"));
            }
            CHECK(tx.read<Customer>(8).name == "Brian");
        };
        CHECK(warm_trips(shop, work).first == 1);
    }
}

TEST_CASE("prefetch reads from one snapshot") {
    Shop shop{all_optimistic()};
    auto tx = shop.db.begin("martin");
    PlainConnection writer = shop.server.connect();
    writer.run("BEGIN; LOCK products; UPDATE products SET name = 'new'; UPDATE customers SET name = 'new'");
    auto loading = std::async(std::launch::async, [&] {
        tx.prefetch({to_read<Customer>(7), to_read<Product>("rope")});
    });
    shop.server.wait_for_blocked();
    writer.run("COMMIT");
    loading.get();
    CHECK(tx.read<Customer>(7).name == "Ada");
    CHECK(tx.read<Product>("rope").name == "Rope");
}

TEST_CASE("the commit checks what was prefetched, also after a draft") {
    for (const bool drafted : {false, true}) {
        Shop shop{all_optimistic()};
        const auto commit_after = [&](const std::string& change) {
            auto tx = shop.db.begin("martin");
            tx.prefetch({to_edit<Order>(43), to_read<Customer>(7), to_read<Customer>(9),
                         to_read<Product>("rope", depends_on(&Product::price))});
            if (drafted) {
                shop.next_request(tx);
            }
            shop.server.run(change);
            CHECK(shop.relay.round_trips_of([&] {
                tx.edit<Order>(43).note = change;
                CHECK(tx.find<Customer>(9) == nullptr);
            }) == 0);
            tx.commit();
        };
        commit_after("UPDATE products SET stock = 1");
        CHECK_THROWS_AS(commit_after("UPDATE products SET price = 1"), Conflict);
        CHECK_THROWS_AS(commit_after("UPDATE customers SET name = 'Eve'"), Conflict);
        CHECK_THROWS_AS(commit_after("INSERT INTO customers VALUES (9, 'Olga', 0)"), Conflict);
    }
}

TEST_CASE("prefetch takes the mapping's locks in the same trip") {
    Shop shop{all_locked()};
    const auto [trips, holder] = warm_trips(shop, [](BusinessTransaction& tx) {
        tx.prefetch({to_edit<Order>(42), to_read<Order>(41), to_read<Customer>(7), to_read<Customer>(8),
                     to_edit<Customer>(8), to_edit<Product>("rope")});
        tx.edit<Order>(42);
        tx.edit<Customer>(8);
        tx.read<Customer>(7);
    });
    CHECK(trips == 1);
    CHECK(live_locks(shop.server) ==
          Lines{"customers/7|shared|martin", "customers/8|exclusive|martin", "orders/42|exclusive|martin"});
}

TEST_CASE("prefetch takes all locks or none") {
    Model model = all_locked();
    bool read_before = false;
    SUBCASE("of new aggregates") {}
    SUBCASE("of one that was read before") {
        read_before = true;
    }
    SUBCASE("of one that is locked by another") {
        model = {};
        model.entity<Customer>("customers").key(&Customer::id, "id").locking(Locking::exclusive_write);
        model.entity<Order>("orders")
            .key(&Order::id, "id")
            .column(&Order::customer_id, "customer_id")
            .locked_by<Customer>(&Order::customer_id)
            .locking(Locking::exclusive_write);
    }
    Shop shop{model};
    auto other = shop.db.begin("david");
    other.edit<Order>(43);
    auto tx = shop.db.begin("martin");
    if (read_before) {
        tx.read<Order>(42);
    }
    const std::vector targets{to_edit<Order>(42), to_edit<Customer>(7), to_edit<Order>(43)};
    CHECK_THROWS_AS(tx.prefetch(targets), LockDenied);
    CHECK(live_locks(shop.server).size() == 1);
    CHECK(tx.edited<Order>().empty());

    other.abandon();
    tx.prefetch(targets);
    CHECK(tx.edited<Order>().size() == 2);
    CHECK_THROWS_AS(shop.meanwhile([](BusinessTransaction& late) { late.edit<Order>(42); }), LockDenied);
}

TEST_CASE("prefetch locks no missing row, unless the transaction has it already") {
    Shop shop{all_locked()};
    auto tx = shop.db.begin("martin");
    tx.read<Order>(43);
    shop.server.run("DELETE FROM orders WHERE id = 43");
    tx.prefetch({to_edit<Order>(42), to_edit<Order>(43), to_edit<Order>(99)});
    CHECK(live_locks(shop.server) == Lines{"orders/42|exclusive|martin", "orders/43|exclusive|martin"});
    CHECK(shop.relay.round_trips_of([&] { CHECK(tx.find<Order>(99) == nullptr); }) == 0);
    CHECK_THROWS_AS(tx.commit(), Conflict);
}

TEST_CASE("prefetch fills and uses the cache of immutable rows") {
    Model model;
    model.entity<Product>("products").key(&Product::code, "code").column(&Product::name, "name").immutable();
    const Shop shop{model};
    const auto work = [](BusinessTransaction& tx) {
        tx.prefetch({to_read<Product>("rope"), to_read<Product>("anchor")});
        CHECK(tx.read<Product>("rope").name == "Rope");
    };
    CHECK(warm_trips(shop, work).first == 0);
    auto tx = shop.db.begin("martin");
    CHECK_THROWS_AS(tx.prefetch({to_edit<Product>("rope")}), UsageError);
}

TEST_CASE("a mistake in the list is refused before anything is locked") {
    Shop shop{all_locked()};
    auto tx = shop.db.begin("martin");
    for (const LoadTarget& wrong : {to_read<Line>(1), to_read<Order>({1, 2}), to_read<Order>(41, with(&Order::note)),
                                    to_read<Order>(41, depends_on(&Product::price))}) {
        CHECK_THROWS_AS(tx.prefetch({to_edit<Order>(42), wrong}), UsageError);
    }
    CHECK(live_locks(shop.server).empty());
    tx.commit();
    CHECK_THROWS_AS(tx.prefetch({to_read<Order>(42)}), UsageError);
}

}  // namespace holdfast::testing
