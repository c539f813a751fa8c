#include "office.hpp"
#include "shown.hpp"

#include <future>

namespace holdfast::testing::office {
namespace {

/// Whether `change` keeps a transaction that has asked from committing, which a draft must not alter.
bool spoils(Office& office, const Ask& ask, const std::string& change) {
    auto direct = office.db.begin("ada");
    auto parked = office.db.begin("ada");
    ask(direct);
    ask(parked);
    const std::string draft = parked.suspend();
    office.server.run(change);
    parked = office.db.resume(draft, "ada");
    int conflicts = 0;
    for (BusinessTransaction* tx : {&direct, &parked}) {
        tx->execute_at_commit({"SELECT 1"});
        try {
            tx->commit();
        } catch (const Conflict& conflict) {
            CHECK(conflict.stale().size() == 1);
            ++conflicts;
        }
    }
    CHECK(conflicts != 1);
    return conflicts > 0;
}

}  // namespace

TEST_CASE_FIXTURE(Office, "a list is checked over every table on its paths") {
    const Ask ask = [&](BusinessTransaction& tx) { shown(tx, id < 4, id, region, sum(amount)); };
    CHECK_FALSE(spoils(*this, ask, "UPDATE customers SET name = name || '!'; UPDATE payments SET amount = 1"));
    CHECK(spoils(*this, ask, "UPDATE regions SET name = 'Far north' WHERE id = 1"));
    CHECK(spoils(*this, ask, "INSERT INTO lines VALUES (2, 2, 'r', 1, 1)"));
    CHECK_FALSE(spoils(*this, ask, "UPDATE customers SET region_id = 7 WHERE id = 3"));
    CHECK(spoils(*this, ask, "UPDATE customers SET region_id = 8 WHERE id = 2"));
    CHECK(spoils(*this, ask, "INSERT INTO regions VALUES (8, 'West')"));
}

TEST_CASE_FIXTURE(Office, "groups, totals, streams and empty lists are checked") {
    const auto month = field(&Order::placed).month("Europe/Oslo");
    const Ask groups = [&](BusinessTransaction& tx) {
        shown(tx, Query<Order>{}.having(count() > 1), month, sum(2 * amount), sum(field(&Payment::amount)));
    };
    CHECK_FALSE(spoils(*this, groups, "UPDATE payments SET amount = 8 WHERE order_id = 4"));
    CHECK(spoils(*this, groups, "UPDATE payments SET amount = 8 WHERE id = 1"));
    const Ask page = [&](BusinessTransaction& tx) { tx.page<Cells<int>>(Query<Order>{}.offset(1).limit(1), id); };
    CHECK_FALSE(spoils(*this, page, "UPDATE orders SET id = 5 WHERE id = 4"));
    CHECK(spoils(*this, page, "DELETE FROM orders WHERE id = 5"));
    const Ask stream = [&](BusinessTransaction& tx) {
        tx.stream_list<Cells<int>>(
            buyer == "Eve", [](const auto&) {}, id);
    };
    CHECK_FALSE(spoils(*this, stream, "UPDATE customers SET name = 'Eve' WHERE id = 4"));
    CHECK(spoils(*this, stream, "INSERT INTO orders SELECT n, 4, NULL, now() FROM generate_series(10, 1500) n"));
    CHECK_FALSE(spoils(*this, stream, "UPDATE orders SET urgent = true"));
    CHECK(spoils(*this, stream, "DELETE FROM orders WHERE id = 1500"));
}

TEST_CASE_FIXTURE(Office, "paths, referrers and own SQL are checked in conditions and orders") {
    const Ask idle = [&](BusinessTransaction& tx) {
        tx.count<Customer>(!referenced_by<Customer>(&Order::customer_id, !field(&Order::note).is_null()));
    };
    CHECK_FALSE(spoils(*this, idle, "INSERT INTO orders VALUES (5, 4, NULL, now())"));
    CHECK(spoils(*this, idle, "INSERT INTO orders VALUES (6, 4, NULL, now(), 'x')"));
    const Ask next = [&](BusinessTransaction& tx) {
        tx.select(Query<Order>{}.order_by(buyer.ascending()).after({.id = 2, .customer_id = 2}).limit(1));
    };
    CHECK_FALSE(spoils(*this, next, "UPDATE customers SET name = 'Bob' WHERE id = 3"));
    CHECK(spoils(*this, next, "UPDATE customers SET name = 'Al' WHERE id = 4"));
    const Ask own = [&](BusinessTransaction& tx) {
        tx.count<Order>(sql_condition<Order>("length($1) > $2", region, 5));
    };
    CHECK_FALSE(spoils(*this, own, "UPDATE regions SET name = 'East' WHERE id = 1"));
    CHECK(spoils(*this, own, "UPDATE regions SET name = 'Far east' WHERE id = 1"));
}

TEST_CASE_FIXTURE(Office, "a list of a keyless view is checked, whatever order its rows are stored in") {
    const Ask ask = [&](BusinessTransaction& tx) { shown(tx, Query<Sale>{}, field(&Sale::quantity)); };
    CHECK_FALSE(
        spoils(*this, ask, "UPDATE lines SET price = 1 WHERE quantity = 1; UPDATE orders SET note = '' WHERE id = 1"));
    CHECK(spoils(*this, ask, "INSERT INTO lines VALUES (2, 2, 'r', 2, 5)"));
    CHECK(closed_tables(db, server, ask) == "orders");
}

TEST_CASE_FIXTURE(Office, "a commit waits for a phantom that is being written to a joined table, and then sees it") {
    const auto races = [&](const Ask& ask, const Ask& write) {
        auto parked = db.begin("ada");
        ask(parked);
        auto checker = db.resume(parked.suspend(), "ada");
        checker.execute_at_commit({"SELECT 1"});
        auto writer = db.begin("bo");
        write(writer);
        std::future<void> checked;
        writer.during_commit([&](SystemTransaction&) {
            checked = std::async(std::launch::async, [&] { checker.commit(); });
            server.wait_for_blocked();
        });
        writer.commit();
        CHECK_THROWS_AS(checked.get(), Conflict);
    };
    races([&](BusinessTransaction& tx) { shown(tx, Query<Customer>{}, field(&Customer::region_id, &Region::name)); },
          [](BusinessTransaction& tx) {
              tx.add(Region{9, "West"});
          });
    races(
        [](BusinessTransaction& tx) {
            tx.count<Customer>(field(&Customer::id) == 4 && referenced_by<Customer>(&Order::customer_id));
        },
        [](BusinessTransaction& tx) { tx.add(Order{.id = 5, .customer_id = 4}); });
    races([](BusinessTransaction& tx) { tx.count<Product>(referenced_by<Product>(&Line::product)); },
          [](BusinessTransaction& tx) {
              tx.edit<Order>(4).lines.push_back({1, "s", 1, Decimal{900}});
          });
}

TEST_CASE_FIXTURE(Office, "a list's digest outlasts a widened column and another time zone") {
    auto tx = db.begin("ada");
    shown(tx, all, field(&Order::placed), field(&Line::price));
    const std::string draft = tx.suspend();
    server.run("ALTER TABLE lines ALTER price TYPE numeric(12, 4); ALTER DATABASE " + quote_identifier(server.name()) +
               " SET timezone = 'Asia/Tokyo'");
    const Database later{server.url(), office_model()};
    tx = later.resume(draft, "ada");
    CHECK_NOTHROW(tx.commit());
}

TEST_CASE_FIXTURE(Office, "a stale list is a clash that can be accepted") {
    auto tx = db.begin("ada");
    shown(tx, all, buyer);
    server.run("UPDATE customers SET name = 'Zoe' WHERE id = 1");
    const std::vector<Clash> clashes = tx.rebase();
    REQUIRE(clashes.size() == 1);
    tx.accept(clashes.front().id);
    CHECK_NOTHROW(tx.commit());
}

TEST_CASE_FIXTURE(Office, "a commit holds each joined table still, by scope where the query fixes one") {
    const auto closed = [&](const auto& query, const auto& wanted) {
        return closed_tables(db, server, [&](BusinessTransaction& tx) { shown(tx, query, wanted); });
    };
    const auto of_cleo = field(&Order::customer_id) == 1;
    CHECK(closed(all, region) == "customers orders regions");
    CHECK(closed(of_cleo, buyer).empty());
    CHECK(closed(of_cleo, product) == "products");
    CHECK(closed(of_cleo, field(&Order::payer_id, &Customer::name)) == "customers");
    CHECK(closed(of_cleo || buyer == "Ada", id) == "customers orders");
    const auto cleo = field(&Customer::id) == 1;
    CHECK(closed(cleo, field(&Customer::parent_id, &Customer::name)) == "customers");
    CHECK(closed(cleo && referenced_by<Customer>(&Order::customer_id), count()).empty());
    CHECK(closed(cleo && referenced_by<Customer>(&Order::payer_id), count()) == "orders");
    CHECK(closed(referenced_by<Product>(&Line::product), count()) == "orders products");
}

TEST_CASE_FIXTURE(Office, "a draft marks the queries that an earlier release could only half understand") {
    const auto marked = [&](const Query<Order>& query) {
        auto tx = db.begin("ada");
        tx.count(query);
        tx.suspend();
        const bool found = server.value<bool>(R"(SELECT d::text LIKE '%["more"%' OR d::text LIKE '%[""more""%'
                                                 OR d::text LIKE '%5b226d6f726522%' FROM holdfast.drafts d)");
        server.run("DELETE FROM holdfast.drafts");
        return found;
    };
    CHECK_FALSE(marked(id > 1 && any(&Order::lines, field(&Line::quantity) == 1)));
    CHECK(marked(buyer == "Ada"));
    CHECK(marked(any(&Order::lines, amount > 1)));
    CHECK(marked(Query<Order>{}.offset(1)));
    CHECK(marked(all.order_by(buyer.ascending()).limit(1)));
}

}  // namespace holdfast::testing::office
