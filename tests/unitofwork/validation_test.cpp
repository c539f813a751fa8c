#include "overlap.hpp"

namespace holdfast::testing {
namespace {

using Step = std::function<void(BusinessTransaction&)>;

/// Whether a transaction that did `reads` is refused after another has committed `change`. A reader that writes
/// nothing, `validate`, a writer, and a writer resumed from its draft must all agree.
bool refused_after(Shop& shop, const Step& reads, const Step& change) {
    auto reader = shop.db.begin("reader");
    auto writer = shop.db.begin("writer");
    auto resumed = shop.db.begin("resumed");
    for (BusinessTransaction* tx : {&reader, &writer, &resumed}) {
        reads(*tx);
    }
    writer.execute_at_commit({"SELECT 1"});
    resumed.execute_at_commit({"SELECT 1"});
    shop.next_request(resumed);
    shop.meanwhile(change);

    const auto refuses = [](BusinessTransaction& tx, void (BusinessTransaction::*call)()&) {
        try {
            (tx.*call)();
            return false;
        } catch (const Conflict& conflict) {
            CHECK_FALSE(conflict.stale().empty());
            return true;
        }
    };
    const bool refused = refuses(writer, &BusinessTransaction::validate);
    for (BusinessTransaction* tx : {&reader, &writer, &resumed}) {
        CAPTURE(tx->user());
        CHECK(refuses(*tx, &BusinessTransaction::commit) == refused);
    }
    return refused;
}

Step new_order(std::int64_t customer, int quantity = 1) {
    return [=](BusinessTransaction& tx) {
        tx.add(Order{.customer_id = customer, .lines = {{.item = "oar", .quantity = quantity}}});
    };
}

Step new_note(int order, const std::string& note) {
    return [=](BusinessTransaction& tx) { tx.edit<Order>(order).note = note; };
}

Step new_quantity(int order, int quantity) {
    return [=](BusinessTransaction& tx) { tx.edit<Order>(order).lines.at(0).quantity = quantity; };
}

Step new_price(const std::string& code, int price) {
    return [=](BusinessTransaction& tx) { tx.edit<Product>(code).price = price; };
}

TEST_CASE("a row that was found missing must still be missing") {
    Shop shop;
    const auto adding = [](const char* code) {
        return [=](BusinessTransaction& tx) { tx.add(Product{.code = code}); };
    };
    const Step finds = [](BusinessTransaction& tx) { CHECK(tx.find<Product>("oar") == nullptr); };
    CHECK_FALSE(refused_after(shop, finds, adding("pin")));
    CHECK(refused_after(shop, finds, adding("oar")));
    CHECK(refused_after(
        shop, [](BusinessTransaction& tx) { CHECK_THROWS_AS(tx.read<Product>("cap"), NotFound); }, adding("cap")));
    CHECK(refused_after(
        shop, [](BusinessTransaction& tx) { CHECK_THROWS_AS(tx.remove<Product>("mast"), NotFound); }, adding("mast")));
}

TEST_CASE("a row found missing stays so in its transaction, even if a query then meets it") {
    Shop shop;
    auto tx = shop.db.begin("martin");
    CHECK(tx.find<Product>("oar") == nullptr);
    shop.meanwhile([](BusinessTransaction& other) { other.add(Product{.code = "oar"}); });
    CHECK(tx.find<Product>("oar") == nullptr);
    tx.select<Product>();
    CHECK_THROWS_AS(tx.commit(), Conflict);
}

TEST_CASE("two who find a key free and both add it get one row and a conflict") {
    const Staging staging = each_staging();
    Shop shop;
    auto first = shop.db.begin("martin");
    auto second = shop.db.begin("david");
    for (BusinessTransaction* tx : {&first, &second}) {
        CHECK(tx->find<Product>("oar") == nullptr);
        tx->add(Product{.code = "oar"});
    }
    CHECK(stale_after([&] { commit_both(shop, staging, first, second); }) == Lines{"appeared products oar"});
    CHECK(shop.server.rows("SELECT created_by FROM products WHERE code = 'oar'") == Lines{"martin"});
}

TEST_CASE("a query must find the same rows, unchanged") {
    Shop shop;
    const Step of_ada = [](BusinessTransaction& tx) { tx.select<Order>(field(&Order::customer_id) == 7); };
    CHECK_FALSE(refused_after(shop, of_ada, new_order(8)));
    CHECK_FALSE(refused_after(shop, of_ada, new_note(43, "not Ada's")));
    CHECK(refused_after(shop, of_ada, new_order(7)));
    CHECK(refused_after(shop, of_ada, new_quantity(41, 9)));
    CHECK(refused_after(shop, of_ada, [](BusinessTransaction& tx) { tx.edit<Order>(43).customer_id = 7; }));
    CHECK(refused_after(shop, of_ada, [](BusinessTransaction& tx) { tx.remove<Order>(41); }));
}

TEST_CASE("a query that gave two answers in one transaction cannot commit") {
    Shop shop;
    auto tx = shop.db.begin("martin");
    const auto before = tx.count<Order>();
    shop.meanwhile(new_order(7));
    const auto after = tx.count<Order>();
    shop.meanwhile([](BusinessTransaction& other) { other.remove<Order>(43); });
    // The first answer is true again, so only a second one that differs can be stale.
    if (before == after) {
        CHECK_NOTHROW(tx.commit());
    } else {
        CHECK_THROWS_AS(tx.commit(), Conflict);
    }
}

TEST_CASE("a condition on children is checked again") {
    Shop shop;
    const Step bulky = [](BusinessTransaction& tx) {
        tx.select<Order>(any(&Order::lines, field(&Line::quantity) > 10));
    };
    CHECK_FALSE(refused_after(shop, bulky, new_quantity(41, 10)));
    CHECK(refused_after(shop, bulky, new_quantity(41, 11)));
    const Step remarked = [](BusinessTransaction& tx) { tx.count<Order>(any(&Order::lines, any(&Line::remarks))); };
    CHECK(refused_after(shop, remarked,
                        [](BusinessTransaction& tx) { tx.edit<Order>(41).lines.at(0).remarks.push_back({}); }));
}

TEST_CASE("a condition on children waits for a commit that writes only children") {
    const Staging staging = each_staging();
    Shop shop;
    auto first = shop.db.begin("martin");
    auto second = shop.db.begin("david");
    new_quantity(41, 50)(first);
    second.edit<Product>("rope").price = second.sum<Order>(&Line::quantity);
    CHECK(stale_after([&] { commit_both(shop, staging, first, second); }) == Lines{"query orders"});
}

TEST_CASE("a query with a limit depends only on what is within it") {
    Shop shop;
    const Step cheapest = [](BusinessTransaction& tx) {
        tx.select(Query<Product>{}.order_by(field(&Product::price).ascending()).limit(1));
    };
    CHECK_FALSE(refused_after(shop, cheapest, new_price("anchor", 5)));
    CHECK(refused_after(shop, cheapest, new_price("anchor", 4)));
}

TEST_CASE("counts, sums and extremes must give the same value, and depend on nothing else") {
    Shop shop;
    const auto of_ada = field(&Order::customer_id) == 7;
    const Step count = [&](BusinessTransaction& tx) { tx.count<Order>(of_ada); };
    CHECK_FALSE(refused_after(shop, count, new_note(41, "counted all the same")));
    CHECK(refused_after(shop, count, new_order(7)));

    const Step sum = [&](BusinessTransaction& tx) { tx.sum<Order>(&Line::quantity, of_ada); };
    CHECK_FALSE(refused_after(shop, sum, new_order(8, 5)));
    CHECK(refused_after(shop, sum, new_quantity(42, 2)));

    const Step stock = [](BusinessTransaction& tx) { tx.sum(&Product::stock); };
    CHECK(refused_after(shop, stock, [](BusinessTransaction& tx) { tx.adjust(&Product::stock, "rope", 1); }));

    const Step dearest = [](BusinessTransaction& tx) { tx.max(&Product::price); };
    CHECK_FALSE(refused_after(shop, dearest, new_price("rope", 119)));
    CHECK(refused_after(shop, dearest, new_price("rope", 121)));

    const Step none = [](BusinessTransaction& tx) { CHECK_FALSE(tx.min(&Product::price, field(&Product::price) < 1)); };
    CHECK_FALSE(refused_after(shop, none, new_price("rope", 1)));
    CHECK(refused_after(shop, none, new_price("rope", 0)));
}

struct OrderCount {
    std::int64_t customer_id{};
    std::int64_t orders{};
};

TEST_CASE("a row of a view is checked under the gates of the tables behind it") {
    const Staging staging = each_staging();
    Model model = shop_model();
    model.entity<OrderCount>("order_counts")
        .key(&OrderCount::customer_id, "customer_id")
        .column(&OrderCount::orders, "orders")
        .read_only();
    Shop shop{model, {}, "CREATE VIEW order_counts AS SELECT customer_id, count(*) AS orders FROM orders GROUP BY 1"};
    const Step reads = [](BusinessTransaction& tx) { CHECK(tx.read<OrderCount>(7).orders == 2); };
    CHECK_FALSE(refused_after(shop, reads, new_order(8)));

    auto first = shop.db.begin("martin");
    auto second = shop.db.begin("david");
    new_order(7)(first);
    reads(second);
    new_price("rope", 2)(second);
    CHECK_THROWS_AS(second.edit<OrderCount>(7), UsageError);
    CHECK(stale_after([&] { commit_both(shop, staging, first, second); }) == Lines{"changed order_counts 7"});
}

TEST_CASE("a read that names its columns depends on those and on the row's existence") {
    Shop shop;
    const Step price = [](BusinessTransaction& tx) { tx.read<Product>("rope", depends_on(&Product::price)); };
    const auto rename = [](const char* name) {
        return [=](BusinessTransaction& tx) { tx.edit<Product>("rope").name = name; };
    };
    CHECK_FALSE(refused_after(shop, price, rename("Cord")));
    CHECK(refused_after(shop, price, new_price("rope", 5)));

    // Several reads add up, in either order.
    const Step name = [](BusinessTransaction& tx) { tx.read<Product>("rope", depends_on(&Product::name)); };
    const Step whole = [](BusinessTransaction& tx) { tx.read<Product>("rope"); };
    const auto both = [](const Step& one, const Step& two) {
        return [=](BusinessTransaction& tx) {
            one(tx);
            two(tx);
        };
    };
    CHECK(refused_after(shop, both(name, price), rename("Line")));
    CHECK(refused_after(shop, both(price, name), rename("Twine")));
    CHECK(refused_after(shop, both(whole, price), rename("Cable")));
    CHECK(refused_after(shop, both(price, whole), rename("Hawser")));

    const Step exists = [](BusinessTransaction& tx) { tx.read<Product>("rope", depends_on()); };
    CHECK_FALSE(refused_after(shop, exists, new_price("rope", 6)));
    CHECK(refused_after(shop, exists, [](BusinessTransaction& tx) { tx.remove<Product>("rope"); }));
}

TEST_CASE("a reference loaded alongside counts only once it is read") {
    Shop shop;
    const auto raise = [](BusinessTransaction& tx) { tx.edit<Customer>(7).credit_limit += 1; };
    CHECK_FALSE(refused_after(
        shop, [](BusinessTransaction& tx) { tx.read<Order>(42, with(&Order::customer_id)); }, raise));
    CHECK(refused_after(
        shop,
        [](BusinessTransaction& tx) { tx.read<Customer>(tx.read<Order>(42, with(&Order::customer_id)).customer_id); },
        raise));
}

TEST_CASE("an aggregate opened to edit but left alone is still a read") {
    Shop shop;
    CHECK(refused_after(
        shop, [](BusinessTransaction& tx) { tx.edit<Order>(42); }, new_quantity(42, 4)));
}

Model model_without_versions() {
    Model model;
    model.entity<Order>("orders")
        .key(&Order::id, "id")
        .column(&Order::customer_id, "customer_id")
        .column(&Order::note, "note")
        .children(&Order::lines, "order_lines", "order_id", [](auto& line) {
            line.key(&Line::id, "id").column(&Line::item, "item").column(&Line::quantity, "quantity");
            line.children(&Line::remarks, "line_remarks", "line_id",
                          [](auto& remark) { remark.key(&Remark::id, "id").column(&Remark::text, "text"); });
        });
    return model;
}

TEST_CASE("with no version column, every value and every child is compared") {
    Shop shop{model_without_versions()};
    const Step reads = [](BusinessTransaction& tx) { tx.read<Order>(42); };
    CHECK_FALSE(refused_after(shop, reads, new_quantity(41, 4)));
    const std::vector<std::function<void(Order&)>> edits{
        [](Order& order) { order.note.reset(); },
        [](Order& order) { order.note = ""; },
        [](Order& order) { order.lines.at(1).quantity = 4; },
        [](Order& order) { order.lines.at(0).remarks.at(0).text = "painted"; },
        [](Order& order) { order.lines.at(1).remarks.push_back({}); },
        [](Order& order) { order.lines.at(1) = {.item = "chain", .quantity = 4}; },
        [](Order& order) { order.lines.push_back({.item = "oar", .quantity = 1}); },
        [](Order& order) { order.lines.clear(); }};
    for (const auto& edit : edits) {
        CHECK(refused_after(shop, reads, [&](BusinessTransaction& tx) { edit(tx.edit<Order>(42)); }));
    }
}

TEST_CASE("with no version column, edits of different children conflict, and so does an ETag") {
    const Staging staging = each_staging();
    Shop shop{model_without_versions()};
    auto first = shop.db.begin("martin");
    auto second = shop.db.begin("david");
    first.edit<Order>(42).lines.at(0).quantity = 8;
    second.edit<Order>(42).lines.at(1).quantity = 9;
    const ETag old = second.etag(second.read<Order>(42));
    CHECK(stale_after([&] { commit_both(shop, staging, first, second); }) == Lines{"changed orders 42"});

    CHECK_THROWS_AS(shop.meanwhile([&](BusinessTransaction& tx) { tx.edit<Order>(42, old).note = "old"; }), Conflict);
    const ETag fresh = first.etag(first.read<Order>(42));
    shop.meanwhile([&](BusinessTransaction& tx) { tx.edit<Order>(42, fresh).note = "fresh"; });
    CHECK(shop.db.read<Order>(42).note == "fresh");
}

TEST_CASE("a key that is removed and used again is not taken for the old row") {
    Shop shop;
    auto tx = shop.db.begin("martin");
    tx.edit<Product>("rope").price = 9;
    shop.meanwhile([](BusinessTransaction& other) { other.remove<Product>("rope"); });
    shop.meanwhile(
        [](BusinessTransaction& other) { other.add(Product{.code = "rope", .name = "Another", .stock = 10}); });
    CHECK(stale_after([&] { tx.commit(); }) == Lines{"changed products rope"});
}

TEST_CASE("validate and a commit with nothing to store write nothing and wait for no lock") {
    Shop shop;
    auto reader = shop.db.begin("martin");
    auto writer = shop.db.begin("david");
    for (BusinessTransaction* tx : {&reader, &writer}) {
        tx->edit<Order>(42);
        tx->find<Product>("oar");
        tx->select<Customer>();
    }
    new_note(42, "later")(writer);

    PlainConnection holder = shop.server.connect();
    holder.run(
        "BEGIN; LOCK orders, customers, products, holdfast.receipts, holdfast.locks IN EXCLUSIVE MODE;"
        "SELECT pg_advisory_xact_lock(x'48464754'::int, oid::int) FROM pg_class WHERE relname IN ('products', "
        "'customers')");
    CHECK(shop.relay.round_trips_of([&] { writer.validate(); }) == 1);
    CHECK(shop.relay.round_trips_of([&] { reader.commit(); }) == 1);
    holder.run("ROLLBACK");
    CHECK(shop.server.value<int>("SELECT count(*) FROM holdfast.receipts") == 0);
    CHECK(shop.db.read<Order>(42).note == "rush");
    writer.commit();
    CHECK(shop.db.read<Order>(42).note == "later");
}

TEST_CASE("the checks hold whatever isolation the server defaults to") {
    Shop shop{shop_model(),
              {},
              "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = "
              "''repeatable read''', current_database()); END $$"};
    auto first = shop.db.begin("martin");
    auto second = shop.db.begin("david");
    new_order(8)(first);
    new_price("rope", static_cast<int>(second.count<Order>()))(second);
    CHECK(stale_after([&] { commit_both(shop, Staging::overlapping, first, second); }) == Lines{"query orders"});
}

}  // namespace
}  // namespace holdfast::testing
