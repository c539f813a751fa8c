#include "overlap.hpp"

#include <holdfast/orm/detail/stalls.hpp>

namespace holdfast::testing {
namespace {

using namespace std::chrono_literals;

const DatabaseOptions watchful{.pool = {.timeouts = {.statement = 1s, .stalled = 20ms}}};

/// Stands in for a client that has stopped: its action returns only at `thaw`, or when the test ends.
class Freezer {
public:
    Relay::Action action() const {
        return [thawed = thawed_] { thawed.wait(); };
    }
    void thaw() { thawing_.set_value(); }

private:
    std::promise<void> thawing_;
    std::shared_future<void> thawed_ = thawing_.get_future();
};

/// A slow machine may run into the statement timeout first.
void commit_eventually(BusinessTransaction& tx) {
    wait_until("the commit to get through", [&] {
        try {
            tx.commit();
            return true;
        } catch (const Unavailable&) {
            return false;
        }
    });
}

TEST_CASE("whoever waits for a client that froze in mid-commit ends its backend, and both commits are stored once") {
    Shop shop;
    auto frozen = shop.db.begin("martin");
    frozen.count<Customer>();
    frozen.adjust(&Product::stock, "rope", -1);
    std::future<void> commit;
    Freezer freezer;
    SUBCASE("in its batch") {
        shop.relay.pause_before("COMMIT", freezer.action());
    }
    SUBCASE("in its own code") {
        frozen.during_commit([hold = freezer.action()](SystemTransaction&) { hold(); });
    }
    commit = std::async(std::launch::async, [&] { frozen.commit(); });
    wait_until("the gate to be closed", [&] {
        return shop.server.value<int>(
                   "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock'") > 0;
    });

    auto other = Database{shop.server.url(), shop_model(Locking::optimistic), watchful}.begin("david");
    other.edit<Customer>(8).name = "Bryan";
    commit_eventually(other);
    freezer.thaw();
    commit.get();
    CHECK(shop.server.value("SELECT name FROM customers WHERE id = 8") == "Bryan");
    CHECK(shop.server.value<int>("SELECT stock FROM products WHERE code = 'rope'") == 9);
}

TEST_CASE("settling a lost answer ends the sending that is stuck on a dead link") {
    Shop shop{shop_model(), watchful};
    auto tx = shop.db.begin("martin");
    tx.adjust(&Product::stock, "rope", -1);
    shop.relay.hold_back("COMMIT");
    commit_eventually(tx);
    CHECK(shop.server.value<int>("SELECT stock FROM products WHERE code = 'rope'") == 9);
}

TEST_CASE_FIXTURE(Shop, "a silent client is left alone unless it is Holdfast's, is in a batch and holds someone up") {
    const Statement holdfasts{"INSERT INTO holdfast.attempts VALUES (gen_random_uuid(), now(), true)"};
    const Statement lock{"SELECT FROM orders WHERE id = 41 FOR UPDATE"};
    Batch batch{.statements = {holdfasts, lock}};
    bool awaited = true;
    bool ended = false;
    SUBCASE("all three") {
        ended = true;
    }
    SUBCASE("another program's") {
        batch.statements = {lock};
    }
    SUBCASE("in nobody's way") {
        awaited = false;
    }
    std::optional<SystemTransaction> open;
    SUBCASE("a system transaction between its statements") {
        open.emplace(db.pool()).run(std::exchange(batch, {}));
    }
    std::future<void> waiter;
    std::future<Outcome> sent;
    Freezer freezer;
    if (!open) {
        relay.pause_before("COMMIT", freezer.action());
        sent = std::async(std::launch::async, [&] { return db.pool().attempt(batch); });
    }
    const std::string holder =
        "FROM pg_stat_activity WHERE datname = current_database() AND query LIKE '%41 FOR UPDATE' AND backend_xid IS "
        "NOT NULL AND wait_event = 'ClientRead'";
    wait_until("the lock to be held for a while", [&] {
        return open ||
               server.value<int>("SELECT count(*) " + holder + " AND state_change < now() - interval '10 ms'") == 1;
    });
    if (awaited) {
        waiter =
            std::async(std::launch::async, [&] { server.connect().run("UPDATE orders SET note = '' WHERE id = 41"); });
        server.wait_for_blocked();
    }
    detail::end_stalled_backends(server.url(), {.stalled = 1ms});
    if (ended) {
        waiter.get();
    }
    freezer.thaw();
    if (open) {
        open->commit();
    } else {
        CHECK(sent.get().failure.has_value() == ended);
    }
}

}  // namespace
}  // namespace holdfast::testing
