#include <holdfast/orm/pqxx.hpp>

#include "overlap.hpp"

namespace holdfast::testing {
namespace {

struct ShopWithOutbox : Shop {
    ShopWithOutbox() : Shop{shop_model(), {}, "CREATE TABLE outbox (id serial, text text NOT NULL)"} {
        tx.edit<Order>(42).note = "shipped";
    }

    Lines outbox() { return server.rows("SELECT text FROM outbox ORDER BY id"); }

    BusinessTransaction tx = db.begin("martin");
    std::string copy_note = "INSERT INTO outbox (text) SELECT note FROM orders WHERE id = 42";
};

TEST_CASE_FIXTURE(ShopWithOutbox, "own statements and code see the writes and are stored with them, in order") {
    tx.execute_at_commit(sql("INSERT INTO outbox (text) VALUES ($1)", "it's first"));
    next_request(tx);
    tx.after_commit([&] { server.run("INSERT INTO outbox (text) SELECT 'after ' || count(*) FROM outbox"); });
    tx.during_commit([&](SystemTransaction& transaction) {
        with_pqxx(transaction, [&](pqxx::transaction_base& work) { work.exec(copy_note + " AND version = 2"); });
        CHECK(outbox().empty());
    });
    tx.execute_at_commit({copy_note});
    CHECK_THROWS_AS(tx.suspend(), UsageError);
    tx.commit();
    CHECK(outbox() == Lines{"it's first", "shipped", "shipped", "after 3"});
}

TEST_CASE_FIXTURE(ShopWithOutbox, "none of one's own work runs when the commit conflicts") {
    int calls = 0;
    tx.execute_at_commit({copy_note});
    tx.during_commit([&](SystemTransaction&) { ++calls; });
    tx.after_commit([&] { ++calls; });
    meanwhile([](BusinessTransaction& other) { other.edit<Order>(42).note = "cancelled"; });
    CHECK(stale_after([&] { tx.commit(); }) == Lines{"changed orders 42"});
    CHECK(calls == 0);
    CHECK(outbox().empty());
}

TEST_CASE_FIXTURE(ShopWithOutbox, "an own statement that fails undoes the commit") {
    tx.execute_at_commit({"INSERT INTO outbox (text) VALUES (NULL)"});
    CHECK(thrown<ConstraintViolation>([&] { tx.commit(); }).facts().table == "outbox");
    CHECK(db.read<Order>(42).note == "rush");
}

TEST_CASE_FIXTURE(ShopWithOutbox, "own code that throws, or swallows a server error, fails the commit") {
    const ETag loaded = tx.etag(tx.read<Order>(42));
    int attempt = 0;
    bool acted = false;
    tx.after_commit([&] { acted = true; });
    tx.during_commit([&](SystemTransaction& transaction) {
        transaction.execute({copy_note});
        if (++attempt == 1) {
            throw std::range_error{"the caller's own"};
        }
        if (attempt == 2) {
            with_pqxx(transaction, [](pqxx::transaction_base& work) { CHECK_THROWS(work.exec("SELECT 1/0")); });
        }
    });
    CHECK_THROWS_AS(tx.commit(), std::range_error);
    CHECK(thrown<DatabaseError>([&] { tx.commit(); }).stored() == Stored::no);
    CHECK_FALSE(acted);
    CHECK(tx.etag(tx.read<Order>(42)) == loaded);
    CHECK(db.read<Order>(42).note == "rush");
    tx.commit();
    CHECK(acted);
    CHECK(outbox() == Lines{"shipped"});
}

TEST_CASE_FIXTURE(ShopWithOutbox, "own code is stored once though the connection is cut around it") {
    tx.during_commit([&](SystemTransaction& transaction) { transaction.execute({copy_note}); });
    relay.cut_before("outbox");
    relay.cut_before("COMMIT");
    relay.cut_after("COMMIT");
    tx.commit();
    CHECK(relay.cuts() == 3);
    CHECK(outbox() == Lines{"shipped"});
}

TEST_CASE_FIXTURE(ShopWithOutbox, "an action that throws stops no other, and the error says that the work is stored") {
    bool acted = false;
    tx.after_commit([] { throw std::range_error{"no mail server"}; });
    tx.after_commit([&] { acted = true; });
    try {
        tx.commit();
        FAIL("the action's exception was lost");
    } catch (const Error& error) {
        CHECK(error.stored() == Stored::yes);
        CHECK_THROWS_AS(std::rethrow_if_nested(error), std::range_error);
    }
    CHECK(acted);
    CHECK(db.read<Order>(42).note == "shipped");
}

TEST_CASE_FIXTURE(ShopWithOutbox, "pending changes list what a commit would write, and nothing else") {
    tx.edit<Order>(42).lines.at(1).quantity = 6;
    tx.edit<Order>(41);
    tx.read<Customer>(7);
    tx.remove<Order>(43);
    tx.add(Product{.code = "oar"});
    tx.adjust(&Product::stock, "rope", -2);
    Lines listed;
    for (const PendingChange& change : tx.changes()) {
        std::string line = Lines{"added", "changed", "removed"}.at(static_cast<std::size_t>(change.action));
        line += ' ' + change.table + ' ' + change.key;
        for (const Difference& difference : change.differences) {
            if (!difference.column.empty()) {
                line += ", " + difference.column + ' ' + difference.base.value() + " to " + difference.mine.value();
            }
        }
        for (const Adjustment& adjustment : change.adjustments) {
            line += ", " + adjustment.column + " by " + adjustment.difference.str();
        }
        listed.push_back(line);
    }
    std::sort(listed.begin(), listed.end());
    CHECK(listed == Lines{"added products oar", "changed orders 42, note rush to shipped, quantity 5 to 6",
                          "changed products rope, stock by -2", "removed orders 43"});
    CHECK(db.count<Order>() == 3);
}

TEST_CASE("retry starts over after a conflict, up to its limit, and after nothing else") {
    Shop shop;
    int runs = 0;
    const auto raise_disturbed = [&](int disturbances, int attempts) {
        runs = 0;
        const auto raise = [](BusinessTransaction& tx) { return ++tx.edit<Order>(41).lines.at(0).quantity; };
        const auto work = [&](BusinessTransaction& tx) {
            const int quantity = raise(tx);
            if (++runs <= disturbances) {
                shop.meanwhile(raise);
            }
            return quantity;
        };
        return shop.db.retry("martin", work, {.attempts = attempts});
    };
    CHECK(raise_disturbed(2, 3) == 5);
    CHECK(runs == 3);
    CHECK_THROWS_AS(raise_disturbed(9, 2), Conflict);
    CHECK(runs == 2);

    const auto invalid = [&](BusinessTransaction& tx) { tx.edit<Order>(41).lines.at(0).quantity = -++runs; };
    CHECK_THROWS_AS(shop.db.retry("martin", invalid), ConstraintViolation);
    CHECK(runs == 3);
}

TEST_CASE("retry does not repeat stored work because an action after it met a conflict") {
    Shop shop;
    const auto work = [](BusinessTransaction& tx) {
        tx.adjust(&Product::stock, "rope", -1);
        tx.after_commit([] { throw Conflict{"of another transaction", {}}; });
    };
    CHECK(thrown<Error>([&] { shop.db.retry("martin", work); }).stored() == Stored::yes);
    CHECK(shop.db.read<Product>("rope").stock == 9);
}

TEST_CASE("within a system transaction, the outer commit decides") {
    Shop shop;
    for (const bool keep : {false, true}) {
        SystemTransaction outer{shop.db.pool()};
        outer.execute({"UPDATE orders SET note = 'outer' WHERE id = 43"});
        auto tx = shop.db.begin("martin", {.within = &outer});
        tx.edit<Order>(42).note = tx.read<Order>(43).note;
        CHECK_THROWS_AS(tx.suspend(), UsageError);
        tx.commit();
        CHECK(shop.db.read<Order>(42).note == "rush");
        if (keep) {
            outer.commit();
        }
    }
    CHECK(shop.db.read<Order>(42).note == "outer");
}

TEST_CASE("settings apply to each system transaction of their business transaction, and to no other") {
    TestDatabase server{shop_script()};
    const Database installer{server.url(), shop_model()};
    const std::string role = "clerk_of_" + server.name();
    server.run("CREATE ROLE " + role + " LOGIN; GRANT USAGE ON SCHEMA holdfast TO " + role +
               "; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public, holdfast TO " + role +
               "; GRANT USAGE ON ALL SEQUENCES IN SCHEMA public, holdfast TO " + role + R"(;
        ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
        CREATE POLICY tenant ON orders USING (customer_id::text = current_setting('app.tenant', true)))");
    const Database db{server.url() + "&user=" + role, shop_model(), {.pool = {.size = 1}, .install_schema = false}};
    const BeginOptions as_ada{.settings = {{"app.tenant", "7"}}};

    auto ada = db.begin("ada", as_ada);
    auto brian = db.begin("brian", {.settings = {{"app.tenant", "8"}}});
    CHECK(ada.select<Order>().size() == 2);
    CHECK(brian.count<Order>() == 1);
    CHECK(db.count<Order>() == 0);
    CHECK(db.with_settings(as_ada.settings).count<Order>() == 2);
    CHECK_THROWS_AS(brian.lock<Order>(42), NotFound);
    ada.edit<Order>(42).note = "Ada's";
    ada = db.resume(ada.suspend(), "ada");
    ada.lock<Order>(41);
    ada.validate();
    brian.add(Order{.customer_id = 8});
    brian.commit();

    auto late = db.begin("ada", as_ada);
    late.edit<Order>(42).note = "late";
    ada.commit();
    CHECK(stale_after([&] { late.commit(); }) == Lines{"changed orders 42"});
    CHECK(db.count<Order>() == 0);

    auto astray = db.begin("ada", as_ada);
    astray.add(Order{.customer_id = 8});
    CHECK(thrown<DatabaseError>([&] { astray.commit(); }).facts().sqlstate == "42501");
}

}  // namespace
}  // namespace holdfast::testing
