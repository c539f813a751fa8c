#include "overlap.hpp"

namespace holdfast::testing {
namespace {

using namespace std::chrono_literals;

/// What a form's handler does: a new order with a line, and a unit less in stock.
BusinessTransaction purchase(const Shop& shop, const std::string& key = {}, int quantity = 1,
                             const std::string& user = "martin") {
    auto tx = shop.db.begin(user, {.idempotency_key = key});
    tx.add(Order{.customer_id = 8, .note = "bought", .lines = {{.item = "rope", .quantity = quantity}}});
    tx.adjust(&Product::stock, "rope", -1);
    return tx;
}

int purchases(Shop& shop) {
    const int orders = shop.server.value<int>("SELECT count(*) FROM orders WHERE note = 'bought'");
    CHECK(shop.server.value<int>("SELECT 10 - stock FROM products WHERE code = 'rope'") == orders);
    return orders;
}

/// Commits once with `fault` armed at `words`, and with the server out of reach from then on.
template <class Expected>
Expected failure_in_outage(Shop& shop, BusinessTransaction& tx, void (Relay::*fault)(const std::string&, Relay::Action),
                           const std::string& words) {
    (shop.relay.*fault)(words, [&] { shop.relay.refuse(); });
    auto error = thrown<Expected>([&] { tx.commit(); });
    shop.relay.refuse(false);
    return error;
}

struct ImpatientShop : Shop {
    ImpatientShop() : Shop{shop_model(), {.settle_time = 50ms}} {}
};

TEST_CASE("a commit whose connection is cut returns, and is stored once") {
    Shop shop;
    int expected = 0;
    for (const auto fault : {&Relay::cut_before, &Relay::cut_after}) {
        for (const char* words : {"BEGIN", "order_lines", "COMMIT"}) {
            auto tx = purchase(shop);
            tx.edit<Customer>(7).credit_limit += 1;
            const Product& rope = tx.read<Product>("rope");
            tx.changes();
            int actions = 0;
            tx.after_commit([&] { ++actions; });
            (shop.relay.*fault)(words, {});
            tx.commit();
            CHECK(shop.relay.cuts() == ++expected);
            CHECK(purchases(shop) == expected);
            CHECK(actions == 1);
            CHECK(rope.stock == 10 - expected);
            auto fresh = shop.db.begin("david");
            CHECK(tx.etag(tx.read<Customer>(7)) == fresh.etag(fresh.read<Customer>(7)));
        }
    }
}

TEST_CASE_FIXTURE(ImpatientShop, "a commit in doubt is settled by committing again") {
    int stored = 0;
    for (const auto fault : {&Relay::cut_before, &Relay::cut_after}) {
        auto tx = purchase(*this);
        int actions = 0;
        tx.after_commit([&] { ++actions; });
        CHECK(failure_in_outage<CommitInDoubt>(*this, tx, fault, "COMMIT").stored() == Stored::unknown);
        relay.refuse();
        CHECK_THROWS_AS(tx.commit(), CommitInDoubt);
        relay.refuse(false);
        CHECK(actions == 0);
        tx.commit();
        CHECK(actions == 1);
        CHECK(purchases(*this) == ++stored);
    }
}

TEST_CASE_FIXTURE(ImpatientShop, "an edit made after a commit in doubt is never reported as stored") {
    auto tx = purchase(*this);
    failure_in_outage<CommitInDoubt>(*this, tx, &Relay::cut_after, "COMMIT");
    tx.added<Order>().front().lines.at(0).quantity = 2;
    CHECK_FALSE(thrown<AlreadyCommitted>([&] { tx.commit(); }).same_content());
    CHECK(purchases(*this) == 1);
}

TEST_CASE_FIXTURE(ImpatientShop, "a commit in doubt is not reported as stored once its edits are undone") {
    auto tx = db.begin("martin");
    Order& order = tx.edit<Order>(43);
    order.note = "sent";
    failure_in_outage<CommitInDoubt>(*this, tx, &Relay::cut_after, "COMMIT");
    order.note.reset();
    CHECK_THROWS_AS(tx.validate(), AlreadyCommitted);
    CHECK_THROWS_AS(tx.commit(), AlreadyCommitted);
    CHECK_THROWS_AS(tx.suspend(), AlreadyCommitted);
    CHECK_THROWS_AS(tx.abandon(), AlreadyCommitted);
}

TEST_CASE_FIXTURE(ImpatientShop, "a mistake made after a commit in doubt does not hide that commit") {
    auto tx = purchase(*this);
    failure_in_outage<CommitInDoubt>(*this, tx, &Relay::cut_after, "COMMIT");
    std::vector<Line>& lines = tx.added<Order>().front().lines;
    lines.push_back(lines.front());
    relay.refuse();
    CHECK_THROWS_AS(tx.commit(), CommitInDoubt);
    relay.refuse(false);
    CHECK_THROWS_AS(tx.commit(), AlreadyCommitted);
    lines.pop_back();
    tx.commit();
    CHECK(purchases(*this) == 1);
}

TEST_CASE("a commit whose backend is ended under it is sent again") {
    Shop shop;
    auto tx = purchase(shop);
    PausedCommit paused{shop, tx};
    CHECK(shop.server.rows("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "
                           "WHERE datname = current_database() AND wait_event = 'advisory'") == Lines{"t"});
    paused.finish();
    CHECK(purchases(shop) == 1);
}

TEST_CASE("a commit that cannot reach the server at all is not in doubt") {
    ImpatientShop shop;
    auto tx = purchase(shop);
    tx.changes();
    shop.relay.refuse();
    shop.relay.cut_all();
    CHECK_THROWS_AS(shop.db.count<Order>(), Unavailable);
    CHECK(thrown<Unavailable>([&] { tx.commit(); }).stored() == Stored::no);
    shop.relay.refuse(false);
    tx.commit();
    CHECK(purchases(shop) == 1);
}

TEST_CASE("a sending that arrives after its repeat has committed changes nothing") {
    Shop shop;
    auto tx = purchase(shop);
    tx.changes();
    shop.relay.hold_back("BEGIN");
    tx.commit();
    shop.relay.deliver_held();
    CHECK(purchases(shop) == 1);
}

TEST_CASE("a sending that arrives after the client was told of a failure is not stored") {
    Shop shop;
    auto tx = purchase(shop);
    tx.adjust(&Product::stock, "anchor", -101, {.at_least = 0});
    tx.changes();
    shop.relay.hold_back("BEGIN");
    CHECK(thrown<ConstraintViolation>([&] { tx.commit(); }).stored() == Stored::no);

    shop.meanwhile([](BusinessTransaction& other) { other.adjust(&Product::stock, "anchor", 1); });
    shop.relay.deliver_held();
    CHECK(purchases(shop) == 0);
    tx.commit();
    CHECK(purchases(shop) == 1);
}

TEST_CASE_FIXTURE(ImpatientShop, "a sending that arrives after its transaction was abandoned is not stored") {
    auto tx = purchase(*this);
    tx.changes();
    failure_in_outage<CommitInDoubt>(*this, tx, &Relay::hold_back, "BEGIN");
    tx.abandon();
    relay.deliver_held();
    CHECK(purchases(*this) == 0);
}

TEST_CASE("a repeat waits for a sending whose COMMIT is still on its way") {
    Shop shop;
    auto tx = purchase(shop);
    shop.relay.hold_back("COMMIT");
    auto commit = std::async(std::launch::async, [&] { tx.commit(); });
    shop.server.wait_for_blocked();
    shop.relay.deliver_held();
    commit.get();
    CHECK(purchases(shop) == 1);
}

TEST_CASE("a double click is stored once, and the second learns what the first wrote") {
    Shop shop;
    auto first = purchase(shop, "form-1");
    auto second = purchase(shop, "form-1");
    const std::string key = std::to_string(first.added<Order>().front().id);
    bool acted = false;
    second.after_commit([&] { acted = true; });
    CHECK_FALSE(shop.db.receipt("martin", "form-1"));

    bool overlapping = false;
    SUBCASE("one after the other") {}
    SUBCASE("overlapping on the server") {
        overlapping = true;
    }
    const auto error = thrown<AlreadyCommitted>([&] {
        if (overlapping) {
            PausedCommit paused{shop, first};
            second.execute_at_commit({"SELECT pg_advisory_xact_lock(1)"});
            paused.finish_during([&] { second.commit(); });
        } else {
            first.commit();
            second.commit();
        }
    });
    CHECK(error.same_content());
    CHECK(error.receipt().user == "martin");
    Lines written;
    const Receipt receipt = shop.db.receipt("martin", "form-1").value();
    for (const Written& entry : receipt.written) {
        written.push_back(entry.table + ' ' + entry.key);
    }
    CHECK(written == Lines{"orders " + key, "products rope"});
    CHECK(error.receipt().written.at(0).key == key);
    CHECK(error.receipt().written.at(0).action == Written::Action::added);
    CHECK_FALSE(acted);
    CHECK(purchases(shop) == 1);
}

TEST_CASE("an idempotency key is one user's, and tells other content from the same") {
    Shop shop;
    shop.meanwhile([](BusinessTransaction& tx) { tx.edit<Order>(42).note = "so that a receipt exists"; });
    auto first = purchase(shop, "form-1");
    first.commit();
    auto different = purchase(shop, "form-1", 2);
    CHECK_FALSE(thrown<AlreadyCommitted>([&] { different.commit(); }).same_content());
    CHECK(different.added<Order>().front().lines.at(0).quantity == 2);
    auto davids = purchase(shop, "form-1", 1, "david");
    davids.commit();
    CHECK_FALSE(shop.db.receipt("olga", "form-1"));
    CHECK(purchases(shop) == 2);
}

TEST_CASE("drawn keys do not make the same content differ, even where other rows refer to them") {
    Shop shop;
    const auto submit = [&](std::int64_t other_customer) {
        auto tx = shop.db.begin("martin", {.idempotency_key = "form-1"});
        tx.add(Order{.customer_id = tx.add(Customer{.name = "New"}).id});
        tx.add(Order{.customer_id = other_customer});
        tx.add(Product{.code = "stamped"});
        tx.commit();
    };
    submit(7);
    CHECK(thrown<AlreadyCommitted>([&] { submit(7); }).same_content());
    CHECK_FALSE(thrown<AlreadyCommitted>([&] { submit(8); }).same_content());
}

TEST_CASE("a refused commit does not use up its idempotency key") {
    Shop shop;
    auto refused = purchase(shop, "form-1", 0);
    CHECK_THROWS_AS(refused.commit(), ConstraintViolation);
    auto corrected = purchase(shop, "form-1", 1);
    corrected.commit();
    CHECK(purchases(shop) == 1);
}

ETag etag_of_order(const Shop& shop, int id) {
    auto tx = shop.db.begin("martin");
    return tx.etag(tx.read<Order>(id));
}

TEST_CASE("a form's ETag decides, not the version that its handler loads") {
    Shop shop;
    const ETag form = etag_of_order(shop, 42);
    shop.meanwhile([](BusinessTransaction& tx) { tx.edit<Order>(42).lines.pop_back(); });

    auto editing = shop.db.begin("martin");
    editing.edit<Order>(42, form).note = "from the form";
    shop.next_request(editing);
    CHECK_THROWS_AS(editing.validate(), Conflict);
    const auto conflict = thrown<Conflict>([&] { editing.commit(); });
    CHECK(conflict.stale().at(0).expected_version == "1");
    CHECK(conflict.stale().at(0).found_version == "2");
    CHECK(editing.read<Order>(42).note == "from the form");

    CHECK_THROWS_AS(shop.meanwhile([&](BusinessTransaction& tx) { tx.remove<Order>(42, form); }), Conflict);
    CHECK_THROWS_AS(shop.meanwhile([&](BusinessTransaction& tx) { tx.edit<Order>(42, form); }), Conflict);
    CHECK_THROWS_AS(shop.meanwhile([&](BusinessTransaction& tx) { tx.remove<Order>(41, form); }), Conflict);
    CHECK(shop.server.rows("SELECT note FROM orders WHERE id < 43 ORDER BY id") == Lines{"NULL", "rush"});
}

TEST_CASE("the ETag after a commit is that of what is stored, rounding and all") {
    Shop shop;
    auto tx = shop.db.begin("martin");
    Product& rope = tx.edit<Product>("rope");
    const ETag before = tx.etag(rope);
    rope.price = Decimal{"1.005"};
    Order& order = tx.add(Order{.customer_id = 7, .lines = {{.item = "oar", .quantity = 1}}});
    CHECK(tx.etag(rope) == before);
    CHECK_THROWS_AS(tx.etag(order), UsageError);
    tx.commit();
    CHECK(tx.etag(rope) != before);

    auto next = shop.db.begin("martin");
    next.edit<Product>("rope", ETag{" W/" + tx.etag(rope).header()}).name = "Cord";
    next.remove<Order>(order.id, ETag{tx.etag(order).str()});
    next.commit();
    CHECK(shop.db.read<Product>("rope").name == "Cord");
    for (const char* text : {"", "\"\"", "<script>", "*"}) {
        CHECK_THROWS_AS(ETag{text}, ValueError);
    }
}

TEST_CASE("a double click on a form with an ETag is recognised, not reported as a conflict") {
    Shop shop;
    const ETag form = etag_of_order(shop, 42);
    const auto submit = [&](const char* note) {
        auto tx = shop.db.begin("martin", {.idempotency_key = "form-1"});
        tx.edit<Order>(42, form).note = note;
        tx.commit();
    };
    submit("typed");
    CHECK(thrown<AlreadyCommitted>([&] { submit("typed"); }).same_content());
    CHECK_FALSE(thrown<AlreadyCommitted>([&] { submit("typed again"); }).same_content());
    CHECK(shop.server.rows("SELECT note, version FROM orders WHERE id = 42") == Lines{"typed|2"});
}

TEST_CASE("expired receipts are swept in passing, and live ones stay") {
    Shop shop;
    for (const char* key : {"old", "live"}) {
        auto tx = purchase(shop, key);
        tx.commit();
    }
    shop.server.run(
        "UPDATE holdfast.receipts SET expires_at = now() - interval '1 s' "
        "WHERE committed_at = (SELECT min(committed_at) FROM holdfast.receipts)");
    wait_until("a sweep", [&] {
        const Database restarted{shop.server.url(), shop_model()};
        restarted.retry("martin", [](auto& tx) { tx.adjust(&Product::stock, "anchor", 1); });
        return shop.server.value<int>("SELECT count(*) FROM holdfast.receipts WHERE expires_at < now()") == 0;
    });
    CHECK_FALSE(shop.db.receipt("martin", "old"));
    CHECK(shop.db.receipt("martin", "live"));
    CHECK_THROWS_AS(Database(shop.server.url(), shop_model(), {.draft_lifetime = 2h, .receipt_lifetime = 1h}),
                    UsageError);
}

}  // namespace
}  // namespace holdfast::testing
