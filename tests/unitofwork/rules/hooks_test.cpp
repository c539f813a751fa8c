#include "shop.hpp"

namespace holdfast::testing {
namespace {

/// Its `before_commit` does one of each kind of thing, and never the same twice.
struct HookedShop : Shop {
    HookedShop() : Shop{shop_model(Locking::optimistic), options(), "; CREATE TABLE log (run int)"} {}

    DatabaseOptions options() {
        return {.settle_time = std::chrono::milliseconds{0},
                .before_commit = [this](BusinessTransaction& tx) { amend(tx); },
                .after_commit = [this](BusinessTransaction&,
                                       const std::vector<PendingChange>& stored) { reports.push_back(stored); }};
    }

    void amend(BusinessTransaction& tx) {
        const std::string run = std::to_string(++runs);
        for (Order& order : tx.edited<Order>()) {
            order.note = order.note.value_or("") + "+" + run;
            order.lines.push_back({.item = "fee", .quantity = 1});
        }
        tx.read<Customer>(8);
        tx.count<Product>();
        tx.add(Customer{.name = "run " + run});
        tx.adjust(&Product::stock, "rope", -1);
        tx.execute_at_commit(sql("INSERT INTO log VALUES ($1)", runs));
        tx.after_commit([this, run] { actions.push_back(run); });
        more(tx);
    }

    BusinessTransaction edit(BeginOptions begin = {}) const {
        auto tx = db.begin("martin", std::move(begin));
        tx.edit<Order>(41).note = "mine";
        return tx;
    }

    void lose_answer(BusinessTransaction& tx, bool stored) {
        tx.changes();
        const auto outage = [this] { relay.refuse(); };
        stored ? relay.cut_after("log", outage) : relay.cut_before("log", outage);
        CHECK_CONTAINS(thrown<CommitInDoubt>([&] { tx.commit(); }).what(), "Call commit() again");
        relay.refuse(false);
    }

    void check_stored_once(const std::string& run) {
        CHECK(server.rows("SELECT note FROM orders WHERE id = 41") == Lines{"mine+" + run});
        CHECK(server.rows("SELECT count(*) FROM order_lines WHERE item = 'fee'") == Lines{"1"});
        CHECK(server.rows("SELECT name FROM customers WHERE id > 8") == Lines{"run " + run});
        CHECK(server.rows("SELECT stock FROM products WHERE code = 'rope'") == Lines{"9"});
        CHECK(server.rows("SELECT run FROM log") == Lines{run});
        CHECK(actions == Lines{run});
        REQUIRE(reports.size() == 1);
        CHECK(reports.front().size() == 3);
        CHECK(reports.front().at(0).differences.at(0).mine == "mine+" + run);
    }

    int runs = 0;
    Lines actions;
    std::vector<std::vector<PendingChange>> reports;
    std::function<void(BusinessTransaction&)> more = [](BusinessTransaction&) {};
};

TEST_CASE_FIXTURE(HookedShop, "the hooks cover a resumed draft") {
    auto tx = edit();
    next_request(tx);
    tx.validate();
    tx.commit();
    check_stored_once("1");
}

TEST_CASE_FIXTURE(HookedShop, "what the hook read is checked, and all that it did is undone after a failure") {
    auto tx = edit();
    more = [&](BusinessTransaction&) {
        server.rows("UPDATE customers SET name = 'Bryan' WHERE id = 8");
        server.rows("DELETE FROM products WHERE code = 'anchor'");
    };
    CHECK_THROWS_AS(tx.commit(), Conflict);
    CHECK(tx.read<Order>(41).note == "mine");
    CHECK(tx.changes().size() == 1);
    CHECK(tx.rebase().empty());
    tx.commit();
    check_stored_once("2");
}

TEST_CASE_FIXTURE(HookedShop, "a hook that throws leaves the work fit for a draft") {
    auto tx = edit();
    const Order& read = tx.read<Order>(42);
    more = [](BusinessTransaction& own) {
        own.edit<Order>(42).lines.clear();
        own.edit<Order>(41).id = 5;
        own.remove<Order>(42);
        own.add(Order{.id = 42});
        own.commit();
    };
    CHECK_CONTAINS(thrown<UsageError>([&] { tx.commit(); }).what(), "inside before_commit");
    CHECK(&tx.read<Order>(42) == &read);
    CHECK(read.lines.size() == 2);
    more = [](BusinessTransaction&) {};
    next_request(tx);
    tx.commit();
    check_stored_once("2");
}

TEST_CASE_FIXTURE(HookedShop, "a commit in doubt that was stored ends with what the hook did then") {
    auto tx = edit();
    lose_answer(tx, true);
    CHECK(thrown<AlreadyCommitted>([&] { tx.validate(); }).same_content());
    tx.edit<Order>(41).note = "other";
    CHECK_FALSE(thrown<AlreadyCommitted>([&] { tx.commit(); }).same_content());
    tx.edit<Order>(41).note = "mine";
    tx.commit();
    CHECK(tx.read<Order>(41).note == "mine+1");
    CHECK(runs == 1);
    check_stored_once("1");
}

TEST_CASE_FIXTURE(HookedShop, "a commit in doubt that was not stored runs the hook afresh") {
    auto tx = edit();
    lose_answer(tx, false);
    tx.commit();
    check_stored_once("2");
}

TEST_CASE_FIXTURE(HookedShop, "a double click is the same content, whatever the hook adds") {
    auto first = edit({.idempotency_key = "form"});
    auto second = edit({.idempotency_key = "form"});
    first.commit();
    CHECK(thrown<AlreadyCommitted>([&] { second.commit(); }).same_content());
    check_stored_once("1");
}

TEST_CASE("a commit whose outcome the callback could not learn is refused") {
    const Shop shop{shop_model(), {.after_commit = [](BusinessTransaction&, const std::vector<PendingChange>&) {}}};
    SystemTransaction outer{shop.db.pool()};
    auto tx = shop.db.begin("martin", {.within = &outer});
    tx.edit<Order>(41).note = "mine";
    CHECK_CONTAINS(thrown<UsageError>([&] { tx.commit(); }).what(), "after_commit");
}

}  // namespace
}  // namespace holdfast::testing
