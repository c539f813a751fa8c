#include "shop.hpp"

#include <algorithm>

namespace holdfast::testing {
namespace {

/// Each stale thing as "kind table key written", sorted.
Lines stale_things(const Conflict& conflict) {
    Lines things;
    for (const Stale& stale : conflict.stale()) {
        const Lines kinds{"changed", "removed", "appeared", "query", "draft"};
        things.push_back(kinds.at(static_cast<std::size_t>(stale.kind)) + " " + stale.table + "/" + stale.key +
                         (stale.written ? " written" : ""));
    }
    std::sort(things.begin(), things.end());
    return things;
}

/// Each difference as "table/key.column base|mine|theirs", sorted.
Lines three_sides(const Stale& stale) {
    Lines sides;
    for (const Difference& difference : stale.differences) {
        const auto shown = [&](const Value& value) {
            return !value ? "-" : difference.column.empty() ? "row" : *value;
        };
        sides.push_back(difference.table + "/" + difference.key + "." + difference.column + " " +
                        shown(difference.base) + "|" + shown(difference.mine) + "|" + shown(difference.theirs));
    }
    std::sort(sides.begin(), sides.end());
    return sides;
}

}  // namespace

TEST_CASE_FIXTURE(Shop, "a conflict lists everything that is stale, and nothing else, after one more round trip") {
    auto tx = db.begin("martin");
    tx.edit<Order>(41).note = "mine";
    tx.edit<Order>(42).note = "mine";
    tx.remove<Order>(43);
    tx.read<Customer>(7);
    tx.read<Customer>(8);
    tx.read<Product>("rope");
    tx.read<Product>("anchor", depends_on(&Product::name));
    tx.find<Product>("oar");
    tx.find<Product>("sail");
    tx.count<Product>(field(&Product::stock) < 5);
    tx.count<Customer>();
    meanwhile([](BusinessTransaction& other) {
        other.remove<Order>(41);
        other.edit<Order>(43).note = "theirs";
        other.edit<Customer>(8).name = "Bryan";
        other.adjust(&Product::stock, "rope", Decimal{1});
        other.edit<Product>("anchor").price = Decimal{1};
        other.add(Product{.code = "oar"});
    });
    const Lines expected{"appeared products/oar", "changed customers/8", "changed orders/43 written",
                         "changed products/rope", "query products/",     "removed orders/41 written"};
    CHECK(stale_things(thrown<Conflict>([&] { tx.validate(); })) == expected);
    const auto conflict = thrown<Conflict>([&] { tx.commit(); });
    CHECK(stale_things(conflict) == expected);
    CHECK(conflict.stored() == Stored::no);
    // The failed batch, its ROLLBACK, and the report.
    CHECK(relay.round_trips_of([&] { CHECK_THROWS_AS(tx.commit(), Conflict); }) <= 3);
}

TEST_CASE_FIXTURE(Shop, "a conflict says who and when, and keeps values out of its message") {
    auto tx = db.begin("martin");
    Product& rope = tx.edit<Product>("rope");
    rope.name = "Hemp";
    rope.stock = 12;
    meanwhile([](BusinessTransaction& other) {
        other.edit<Product>("rope").name = "Sisal";
        other.edit<Product>("rope").price = Decimal{987};
    });
    const auto conflict = thrown<Conflict>([&] { tx.commit(); });
    const Stale& stale = conflict.stale().at(0);
    CHECK(stale.changed_by == "other");
    CHECK(stale.changed_at == server.value<Timestamp>("SELECT modified_at FROM products WHERE code = 'rope'"));
    CHECK(stale.expected_version == "1");
    CHECK(stale.found_version == "2");
    CHECK(three_sides(stale) == Lines{"products/rope.name Rope|Hemp|Sisal", "products/rope.price 4.50|4.50|987.00",
                                      "products/rope.stock 10|12|10"});
    for (const char* named : {"products", "rope", "name", "other"}) {
        CHECK_CONTAINS(conflict.what(), named);
    }
    for (const char* value : {"Rope", "Hemp", "Sisal", "987.00"}) {
        CHECK_FALSE(contains(conflict.what(), value));
    }
    CHECK(rope.name == "Hemp");
}

TEST_CASE_FIXTURE(Shop, "a conflict shows what each side did to children and grandchildren") {
    auto tx = db.begin("martin");
    Order& order = tx.edit<Order>(42);
    order.lines[0].remarks[0].text = "zinc";
    order.lines[1].quantity = 6;
    order.lines.push_back({.id = 50, .item = "oar", .quantity = 1});
    meanwhile([](BusinessTransaction& other) {
        Order& theirs = other.edit<Order>(42);
        theirs.note.reset();
        theirs.lines[1] = {.id = 60, .item = "sail", .quantity = 1};
    });
    CHECK(three_sides(thrown<Conflict>([&] { tx.commit(); }).stale().at(0)) ==
          Lines{"line_remarks/1.text galvanised|zinc|galvanised", "order_lines/3. row|row|-", "order_lines/50. -|row|-",
                "order_lines/60. -|-|row", "orders/42.note rush|rush|-"});
}

TEST_CASE_FIXTURE(Shop, "the message of a conflict over many rows stays short") {
    server.run("INSERT INTO orders (customer_id) SELECT 7 FROM generate_series(1, 500)");
    auto tx = db.begin("martin");
    tx.select<Order>();
    server.run("UPDATE orders SET version = 2");
    const auto conflict = thrown<Conflict>([&] { tx.commit(); });
    CHECK(conflict.stale().size() == 503);
    CHECK(std::string{conflict.what()}.size() < 2'000);
}

}  // namespace holdfast::testing
