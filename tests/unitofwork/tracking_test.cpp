#include <holdfast/testing/child_process.hpp>

#include "overlap.hpp"

#include <thread>

namespace holdfast::testing {
namespace {

TEST_CASE("there is one object for each row, however it is reached") {
    Shop shop;
    auto tx = shop.db.begin("martin");
    const Order& read = tx.read<Order>(42);
    Order& edited = tx.edit<Order>("42");
    edited.customer_id = 8;
    CHECK(&read == &edited);
    CHECK(tx.find<Order>(42) == &read);
    CHECK(&tx.read_all<Order>({41, 42}).back() == &read);

    const auto of_ada = field(&Order::customer_id) == 7;
    const Order& added = tx.add(Order{.customer_id = 7});
    tx.remove<Order>(41);
    REQUIRE(tx.select<Order>(of_ada).size() == 1);
    CHECK(&tx.select<Order>(of_ada).front() == &read);
    CHECK(read.customer_id == 8);
    CHECK(&tx.read<Order>(added.id) == &added);
    CHECK(&tx.added<Order>().front() == &added);
    CHECK(tx.find<Order>(41) == nullptr);
    CHECK_THROWS_AS(tx.edit<Order>(41), NotFound);
    CHECK_THROWS_AS(tx.add(Order{.id = 42}), UsageError);

    auto other = shop.db.begin("david");
    CHECK(other.read<Order>(42).customer_id == 7);
}

TEST_CASE("only changed columns are written, and no change is no write") {
    Shop shop{shop_model(), {}, R"(
        CREATE FUNCTION forbid() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'needless write'; END $$;
        CREATE TRIGGER t AFTER UPDATE OF customer_id ON orders EXECUTE FUNCTION forbid();
        CREATE TRIGGER t AFTER UPDATE OF item OR INSERT OR DELETE ON order_lines EXECUTE FUNCTION forbid())"};
    const std::string untouched =
        "SELECT xmin FROM orders WHERE id = 41 UNION ALL SELECT xmin FROM order_lines WHERE id = 2";
    const Lines before = shop.server.rows(untouched);
    auto tx = shop.db.begin("martin");
    Order& order = tx.edit<Order>(42);
    order.note.reset();
    order.lines.at(1).quantity = 6;
    tx.edit<Order>(41).note = "for a moment";
    tx.edit<Order>(41).note.reset();
    tx.remove<Order>(tx.add(Order{.customer_id = 7}).id);
    tx.commit();
    CHECK(shop.server.rows("SELECT id, note, version FROM orders ORDER BY id") ==
          Lines{"41|NULL|1", "42|NULL|2", "43|NULL|1"});
    CHECK(shop.server.value<int>("SELECT quantity FROM order_lines WHERE id = 3") == 6);
    CHECK(shop.server.rows(untouched) == before);
}

TEST_CASE("changes to different children of one aggregate conflict, and move its version by one") {
    Shop shop;
    std::vector<std::function<void(Order&)>> edits{
        [](Order& order) { order.lines.at(0).quantity = 9; },
        [](Order& order) { order.lines.at(0).remarks.at(0).text = "painted"; },
        [](Order& order) {
            order.lines.insert(order.lines.end(), {{.item = "a", .quantity = 1}, {.item = "b", .quantity = 1}});
        },
        [](Order& order) { order.lines.erase(order.lines.begin()); }};
    int version = 1;
    for (const auto& edit : edits) {
        auto first = shop.db.begin("martin");
        auto second = shop.db.begin("david");
        edit(first.edit<Order>(42));
        second.edit<Order>(42).lines.at(1).quantity = 77;
        first.commit();
        CHECK(stale_after([&] { second.commit(); }) == Lines{"changed orders 42"});
        CHECK(shop.server.value<int>("SELECT version FROM orders WHERE id = 42") == ++version);
    }
    CHECK(shop.server.rows("SELECT item, quantity FROM order_lines WHERE order_id = 42 ORDER BY id") ==
          Lines{"chain|5", "a|1", "b|1"});
}

TEST_CASE("a version that is NULL becomes a real one, and still tells a stale editor") {
    Shop shop{shop_model(), {}, "ALTER TABLE orders ALTER version DROP NOT NULL; UPDATE orders SET version = NULL"};
    auto first = shop.db.begin("martin");
    auto second = shop.db.begin("david");
    first.edit<Order>(42).note = "first";
    second.edit<Order>(42).note = "second";
    first.commit();
    CHECK_THROWS_AS(second.commit(), Conflict);
    CHECK(shop.server.rows("SELECT note, version FROM orders WHERE id = 42") == Lines{"first|1"});
}

TEST_CASE("a write that a trigger skips rolls all back, and is not blamed on another user") {
    Shop shop{shop_model(), {}, R"(
        CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NULL; END $$;
        CREATE TRIGGER t BEFORE INSERT OR UPDATE OR DELETE ON products FOR EACH ROW EXECUTE FUNCTION skip())"};
    const std::vector<std::function<void(BusinessTransaction&)>> writes{
        [](BusinessTransaction& tx) { tx.add(Product{.code = "oar"}); },
        [](BusinessTransaction& tx) { tx.edit<Product>("rope").name = "Cord"; },
        [](BusinessTransaction& tx) { tx.adjust(&Product::stock, "rope", -1); },
        [](BusinessTransaction& tx) { tx.remove<Product>("rope"); }};
    for (const auto& write : writes) {
        auto tx = shop.db.begin("martin");
        tx.edit<Order>(42).note = "lost";
        write(tx);
        const auto error = thrown<DatabaseError>([&] { tx.commit(); });
        CHECK_CONTAINS(error.what(), "affected no row");
        CHECK(error.facts().table == "products");
        CHECK(error.stored() == Stored::no);
    }
    CHECK(shop.db.read<Order>(42).note == "rush");
}

TEST_CASE("a write that meets its key twice, through table inheritance, rolls all back") {
    Shop shop;
    auto tx = shop.db.begin("martin");
    tx.edit<Order>(42).lines.front().quantity = 99;
    shop.server.run(
        "CREATE TABLE old_lines (CHECK (id > 0)) INHERITS (order_lines); INSERT INTO old_lines TABLE order_lines");
    CHECK(thrown<DatabaseError>([&] { tx.commit(); }).stored() == Stored::no);
    CHECK(shop.server.value<int>("SELECT count(*) FROM order_lines WHERE quantity = 99") == 0);
}

TEST_CASE("after a refused write every edit is still pending, and is stored once when corrected") {
    Shop shop;
    auto tx = shop.db.begin("martin");
    Order& edited = tx.edit<Order>(41);
    const ETag loaded = tx.etag(edited);
    edited.note = "kept";
    Order& added = tx.add(Order{.customer_id = 8, .lines = {{.item = "oar", .quantity = 2}, {.item = "pin"}}});

    const auto error = thrown<ConstraintViolation>([&] { tx.commit(); });
    CHECK(error.facts().constraint == "positive_quantity");
    CHECK(error.facts().table == "order_lines");
    CHECK(tx.etag(edited) == loaded);
    CHECK(tx.added<Order>().size() == 1);
    CHECK(shop.server.rows("SELECT version FROM orders") == Lines{"1", "1", "1"});

    added.lines.at(1).quantity = 3;
    tx.commit();
    CHECK(shop.server.rows("SELECT note, version FROM orders WHERE id NOT IN (42, 43) ORDER BY id") ==
          Lines{"kept|2", "NULL|1"});
    const Order stored = shop.db.read<Order>(added.id);
    REQUIRE(stored.lines.size() == 2);
    CHECK(stored.lines[1].id == added.lines[1].id);
}

TEST_CASE("a conflict comes again on each commit, tells who and when, and its message shows no values") {
    Shop shop;
    auto tx = shop.db.begin("martin");
    Product& rope = tx.edit<Product>("rope");
    rope.name = "my secret";
    shop.meanwhile([](BusinessTransaction& other) { other.edit<Product>("rope").name = "their secret"; });
    CHECK_THROWS_AS(tx.commit(), Conflict);
    const auto conflict = thrown<Conflict>([&] { tx.commit(); });
    CHECK(conflict.stale().at(0).changed_by == "other");
    CHECK(conflict.stale().at(0).changed_at == shop.server.value<Timestamp>("SELECT max(modified_at) FROM products"));
    for (const char* part : {"products", "rope", "name"}) {
        CHECK_CONTAINS(conflict.what(), part);
    }
    CHECK_FALSE(contains(conflict.what(), "secret"));
    CHECK_FALSE(contains(conflict.what(), "Rope"));
    CHECK(rope.name == "my secret");
    CHECK(shop.db.read<Product>("rope").name == "their secret");

    auto refused = shop.db.begin("martin");
    refused.edit<Order>(42).lines.push_back({.item = "secret"});
    CHECK_FALSE(contains(thrown<ConstraintViolation>([&] { refused.commit(); }).what(), "secret"));
}

TEST_CASE("an aggregate is loaded wholly old or wholly new") {
    Shop shop;
    auto tx = shop.db.begin("martin");
    PlainConnection writer = shop.server.connect();
    writer.run(
        "BEGIN; LOCK order_lines; INSERT INTO order_lines VALUES (9, 43, 'oar', 1);"
        "UPDATE orders SET note = 'one line', version = 2 WHERE id = 43");
    auto loading = std::async(std::launch::async, [&] { return &tx.read<Order>(43); });
    shop.server.wait_for_blocked();
    writer.run("COMMIT");
    const Order& order = *loading.get();
    CHECK(order.lines.size() == (order.note ? 1 : 0));
}

TEST_CASE("begin takes no round trip, a load one, and a commit one however many rows") {
    Shop shop;
    CHECK(shop.db.count<Order>() == 3);
    for (const int rows : {1, 500}) {
        std::optional<BusinessTransaction> tx;
        CHECK(shop.relay.round_trips_of([&] { tx = shop.db.begin("martin"); }) == 0);
        CHECK(shop.relay.round_trips_of([&] { tx->edit<Order>(42).note = std::to_string(rows); }) == 1);
        CHECK(shop.relay.round_trips_of([&] { tx->read<Order>(42); }) == 0);
        CHECK(shop.relay.round_trips_of([&] { tx->edit<Customer>(8).credit_limit = rows; }) == 1);
        CHECK(shop.relay.round_trips_of(
                  [&] { tx->read<Customer>(tx->read<Order>(41, with(&Order::customer_id)).customer_id); }) == 1);
        CHECK(shop.relay.round_trips_of([&] { tx->select<Order>(field(&Order::customer_id) == 8); }) == 1);
        for (int row = 0; row < rows; ++row) {
            tx->edit<Order>(42).lines.push_back({.id = 10000 + rows + row, .item = "pin", .quantity = 1});
        }
        tx->adjust(&Product::stock, "rope", -1, {.at_least = 0});
        tx->execute_at_commit({"SELECT 1"});
        CHECK(shop.relay.round_trips_of([&] { tx->commit(); }) == 1);
        CHECK(shop.relay.round_trips_of([&] { tx.reset(); }) == 0);
    }
    CHECK(shop.db.read<Order>(42).lines.size() == 503);
}

TEST_CASE("a finished transaction can only be asked for what it has loaded") {
    Shop shop;
    const std::vector<std::function<void(BusinessTransaction&)>> endings{[](BusinessTransaction& tx) { tx.suspend(); },
                                                                         [](BusinessTransaction& tx) { tx.abandon(); },
                                                                         [](BusinessTransaction& tx) { tx.commit(); }};
    for (const auto& end : endings) {
        auto tx = shop.db.begin("martin");
        tx.edit<Order>(42).note = "done";
        end(tx);
        CHECK(tx.read<Order>(42).note == "done");
        CHECK_THROWS_AS(tx.read<Order>(41), UsageError);
        CHECK_THROWS_AS(tx.edit<Order>(42), UsageError);
        CHECK_THROWS_AS(tx.select<Order>(), UsageError);
        CHECK_THROWS_AS(tx.count<Order>(), UsageError);
        CHECK_THROWS_AS(tx.add(Order{}), UsageError);
        CHECK_THROWS_AS(tx.remove<Order>(42), UsageError);
        CHECK_THROWS_AS(tx.adjust(&Product::stock, "rope", 1), UsageError);
        CHECK_THROWS_AS(tx.lock("name"), UsageError);
        CHECK_THROWS_AS(tx.after_commit([] {}), UsageError);
        CHECK_THROWS_AS(tx.suspend(), UsageError);
        CHECK_THROWS_AS(tx.commit(), UsageError);
    }
    CHECK_THROWS_AS(static_cast<void>(shop.db.begin("")), UsageError);
}

TEST_CASE("a transaction that goes out of scope stores nothing, throws nothing and leaves its draft") {
    Shop shop{shop_model(), {.pool = {.size = 1}}};
    auto saved = shop.db.begin("martin");
    saved.edit<Order>(42).note = "drafted";
    const std::string draft = saved.suspend();
    const auto work = [&](const std::function<void()>& ending) {
        auto tx = shop.db.resume(draft, "martin");
        tx.edit<Order>(42).note = "dropped";
        tx.edit<Customer>(7).name = "dropped";
        ending();
    };
    work([] {});
    CHECK(shop.db.locks().locks().empty());
    CHECK_THROWS_AS(work([] { throw std::range_error{"the caller's own"}; }), std::range_error);
    work([&] {
        shop.relay.refuse();
        shop.relay.cut_all();
    });
    shop.relay.refuse(false);
    CHECK(shop.db.read<Order>(42).note == "rush");
    CHECK(shop.db.read<Customer>(7).name == "Ada");
    auto resumed = shop.db.resume(draft, "martin");
    CHECK(resumed.read<Order>(42).note == "drafted");
    CHECK(shop.db.pool().status().in_use == 0);
}

TEST_CASE("eight threads and a hundred drafts get by with one connection") {
    Shop shop{shop_model(), {.pool = {.size = 1}}};
    std::vector<std::future<void>> threads;
    threads.reserve(8);
    for (int thread = 0; thread < 8; ++thread) {
        threads.push_back(std::async(std::launch::async, [&] {
            const auto id = shop.db.retry("martin", [](auto& tx) { return tx.add(Customer{}).id; });
            auto tx = shop.db.begin("martin");
            tx.edit<Customer>(id).name = "done";
            shop.next_request(tx);
            tx.commit();
        }));
    }
    for (auto& thread : threads) {
        thread.get();
    }
    CHECK(shop.db.count<Customer>(field(&Customer::name) == "done") == 8);

    for (int draft = 0; draft < 100; ++draft) {
        auto tx = shop.db.begin("martin");
        tx.edit<Order>(42).note = "open";
        tx.suspend();
    }
    CHECK(shop.db.drafts().list().size() == 100);
    CHECK(shop.db.pool().status().in_use == 0);
    CHECK(shop.server.rows("SELECT state FROM pg_stat_activity WHERE datname = current_database() "
                           "AND backend_type = 'client backend' AND pid <> pg_backend_pid()") == Lines{"idle"});
}

TEST_CASE("a forked child draws its own keys and ids, and leaves its parent's locks alone") {
    TestDatabase server{shop_script()};
    const Database db{server.url(), shop_model()};
    const auto add_order = [&] {
        db.retry("martin", [](auto& tx) { tx.add(Order{.customer_id = 8}); }, {.attempts = 1});
    };
    for (int order = 0; order < 5; ++order) {
        add_order();
    }
    std::optional<BusinessTransaction> tx = db.begin("martin");
    tx->edit<Customer>(7).name = "Ada L.";
    const auto backend = db.query({"SELECT pg_backend_pid()"}).get<int>();

    ChildProcess child{[&] {
        tx.reset();
        add_order();
    }};
    CHECK_MESSAGE(child.wait() == 0, child.errors());
    CHECK(db.locks().locks().size() == 1);
    add_order();
    tx->commit();
    CHECK(db.count<Order>() == 10);
    CHECK(db.query({"SELECT pg_backend_pid()"}).get<int>() == backend);
}

TEST_CASE("the registry gives each thread its own current transaction, and scopes nest") {
    Shop shop;
    auto outer = shop.db.begin("outer");
    auto inner = shop.db.begin("inner");
    CHECK_THROWS_AS(Registry::current(), UsageError);
    const Registry::Scope outer_scope{outer};
    std::thread{[&] {
        CHECK_THROWS_AS(Registry::current(), UsageError);
        const Registry::Scope scope{inner};
        CHECK(&Registry::current() == &inner);
    }}.join();
    {
        const Registry::Scope scope{inner};
        CHECK(&Registry::current() == &inner);
    }
    CHECK(&Registry::current() == &outer);
}

}  // namespace
}  // namespace holdfast::testing
