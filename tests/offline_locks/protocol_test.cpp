#include "lock_table.hpp"

#include <holdfast/offline_locks/detail/protocol.hpp>
#include <holdfast/orm/detail/refusal.hpp>

namespace holdfast::testing {
namespace {

namespace protocol = detail::locks;

struct Commits : LockTable {
    Lines order{"order"};
    protocol::Acquisition lock_and_load{.owner = david,
                                        .requests = {{"order"}},
                                        .before = {{"SELECT FROM orders FOR SHARE"}},
                                        .after = {{"SELECT total, nextval('loads') FROM orders"}}};

    Commits() { db.run("CREATE TABLE orders AS SELECT 10 AS total; CREATE SEQUENCE loads"); }

    bool passes(const Statement& check) const {
        Outcome outcome = manager.pool().attempt({.statements = {check}});
        if (outcome.failure && detail::is_refusal(*outcome.failure)) {
            return false;
        }
        std::move(outcome).results_or_throw();
        return true;
    }
};

}  // namespace

TEST_CASE_FIXTURE(Commits, "a free lock and its load take one round trip on one connection") {
    int trips = 0;
    Pool pool{
        db.url(),
        {.size = 1, .observer = {[&](const Event& event) { trips += event.kind == Event::Kind::round_trip ? 1 : 0; }}}};
    pool.execute({"SELECT"});
    pool.run({.statements = {{"SELECT"}}, .keeps_session = true});
    trips = 0;
    const protocol::Acquired acquired = protocol::acquire(pool, lock_and_load, patient, {});
    CHECK(trips == 1);
    CHECK(acquired.locks.at(0).user == "david");
    REQUIRE(acquired.after.size() == 1);
    CHECK(acquired.after[0].get<int>() == 10);
}

TEST_CASE_FIXTURE(Commits, "a refused lock loads nothing") {
    manager.acquire(martin, {"order"});
    CHECK_THROWS_AS(protocol::acquire(manager.pool(), lock_and_load, {}, {}), LockDenied);
    CHECK_FALSE(db.value<bool>("SELECT is_called FROM loads"));
}

TEST_CASE_FIXTURE(Commits, "a refusal by the caller's own statement is passed on, and leaves no lock") {
    SUBCASE("before") {
        lock_and_load.before = {{"SELECT holdfast.refuse()"}};
    }
    SUBCASE("after") {
        lock_and_load.after = {{"SELECT holdfast.refuse()"}};
    }
    const auto error = thrown<DatabaseError>([&] { protocol::acquire(manager.pool(), lock_and_load, patient, {}); });
    CHECK(error.facts().sqlstate == detail::refusal_sqlstate);
    CHECK(held().empty());
}

TEST_CASE_FIXTURE(Commits, "a new holder loads what a commit under way writes") {
    SystemTransaction commit{manager.pool()};
    commit.execute({"UPDATE orders SET total = 15"});
    commit.execute(protocol::require_free(martin.id, order));
    auto loaded = in_background([&] { return protocol::acquire(manager.pool(), lock_and_load, {}, {}); });
    db.wait_for_blocked();
    commit.commit();
    CHECK(loaded.get().after.at(0).get<int>() == 15);
}

TEST_CASE_FIXTURE(Commits, "no lock is decided on an old snapshot") {
    SystemTransaction transaction{manager.pool(), {.isolation = Isolation::repeatable_read}};
    const auto error = thrown<UsageError>([&] { protocol::acquire(transaction, lock_and_load, {}, {}); });
    CHECK_CONTAINS(error.what(), "READ COMMITTED");

    db.run("ALTER DATABASE " + db.name() + " SET default_transaction_isolation = serializable");
    CHECK(LockManager{db.url()}.acquire(martin, {"order"}).user == "martin");
}

TEST_CASE_FIXTURE(Commits, "a write is refused by any live lock but the writer's own") {
    const Lock lock = manager.acquire(martin, shared("order"));
    const Lines written{"other", "order", std::string(5'000, 'x')};
    CHECK(passes(protocol::require_free(martin.id, written)));
    CHECK_NOTHROW(protocol::throw_if_held(manager.pool(), martin, written));
    CHECK_FALSE(passes(protocol::require_free(david.id, written)));
    const auto error = thrown<LockDenied>([&] { protocol::throw_if_held(manager.pool(), david, written); });
    CHECK_CONTAINS(error.what(), "Cannot write \"order\" for david: martin holds it (shared");

    lapse(lock);
    CHECK(passes(protocol::require_free(david.id, written)));
    CHECK_NOTHROW(protocol::throw_if_held(manager.pool(), david, written));
}

TEST_CASE_FIXTURE(Commits, "a write waits for a renewal that is under way as the old lease ends") {
    lapse(manager.acquire(martin, {"order"}));
    SystemTransaction renewal{manager.pool()};
    renewal.execute({"UPDATE holdfast.locks SET expires_at = clock_timestamp() + lease"});
    auto passed = in_background([&] { return passes(protocol::require_free(david.id, order)); });
    db.wait_for_blocked();
    renewal.commit();
    CHECK_FALSE(passed.get());
}

TEST_CASE_FIXTURE(Commits, "a commit uses up all its owner's locks, and needs only the named ones to be live") {
    manager.acquire_all(martin, {{"order"}, shared("customer")});
    manager.acquire(david, shared("customer"));
    lapse(manager.acquire(martin, {"forgotten"}));
    CHECK(passes(protocol::require_held(martin.id, order)));
    CHECK(passes(protocol::require_held(martin.id, {})));
    CHECK(passes(protocol::consume(martin.id, order)));
    CHECK(db.rows("SELECT owner FROM holdfast.locks") == Lines{david.id});
}

TEST_CASE_FIXTURE(Commits, "a commit fails on a lost lock, keeps the rest, and learns what happened") {
    const Lines both{"customer", "order"};
    manager.acquire(martin, {"customer"});
    const Lock lock = manager.acquire(martin, {"order"});
    std::string story;
    SUBCASE("lapsed") {
        lapse(lock);
        story = "has lapsed";
    }
    SUBCASE("taken over") {
        lapse(lock);
        manager.acquire(david, {"order"});
        story = "now held by david";
    }
    SUBCASE("broken") {
        manager.break_locks({.resource = "order"}, "olga");
        story = "broken by olga";
    }
    SUBCASE("released") {
        manager.pool().execute(protocol::release(martin.id, order));
        story = "was released";
    }
    CHECK_FALSE(passes(protocol::require_held(martin.id, both)));
    CHECK_FALSE(passes(protocol::consume(martin.id, both)));
    const auto error = thrown<LockLost>([&] { protocol::throw_lost(manager.pool(), martin.id, both); });
    CHECK_CONTAINS(error.what(), story);
    REQUIRE(error.lost().size() == 1);
    CHECK(error.lost()[0].resource == "order");

    const std::vector<Lock> renewed = protocol::read_locks(manager.pool().execute(protocol::renew_live(martin.id)));
    REQUIRE(renewed.size() == 1);
    CHECK(renewed[0].resource == "customer");
}

TEST_CASE_FIXTURE(Commits, "a break that comes after a commit has used the lock finds nothing") {
    manager.acquire(martin, {"order"});
    SystemTransaction commit{manager.pool()};
    commit.execute(protocol::consume(martin.id, order));
    CHECK(denied(david, {"order"}).holders().size() == 1);
    auto broken = in_background([&] { return manager.break_locks({.resource = "order"}, "olga"); });
    db.wait_for_blocked();
    commit.commit();
    CHECK(broken.get().empty());
}

TEST_CASE_FIXTURE(Commits, "a commit that waits for its lock's row judges the lock after the wait") {
    manager.acquire(martin, {"order"});
    PlainConnection rival = db.connect();
    SUBCASE("it is taken away") {
        rival.run("BEGIN; DELETE FROM holdfast.locks");
    }
    SUBCASE("it lapses") {
        rival.run("BEGIN; SELECT FROM holdfast.locks FOR UPDATE");
    }
    auto committed = in_background([&] { return passes(protocol::consume(martin.id, order)); });
    db.wait_for_blocked();
    rival.run("UPDATE holdfast.locks SET expires_at = clock_timestamp(); COMMIT");
    CHECK_FALSE(committed.get());
}

TEST_CASE_FIXTURE(Commits, "plans made for an empty table read only the rows they need from a full one") {
    db.run("VACUUM ANALYZE");
    Pool pool{db.url(), {.size = 1}};
    const auto blocks_read_by_an_edit = [&] {
        const Statement blocks{
            "SELECT sum(pg_stat_get_xact_blocks_fetched(oid))::int FROM pg_class "
            "WHERE relnamespace = 'holdfast'::regnamespace"};
        SystemTransaction edit{pool};
        const int before = edit.execute(blocks).get<int>();
        protocol::acquire(edit, {martin, {{"order"}}}, {.all_at_start = true}, {});
        protocol::acquire(edit, {martin, {{"order"}}}, {}, {});
        edit.run({.statements = {protocol::renew_live(martin.id), protocol::require_held(martin.id, order),
                                 protocol::require_free(martin.id, order), protocol::consume(martin.id, order),
                                 protocol::release_all(martin.id), protocol::sweep().at(0)}});
        return edit.execute(blocks).get<int>() - before;
    };
    db.run("ALTER TABLE holdfast.locks SET (autovacuum_enabled = false)");
    for (int warm_up = 0; warm_up < 7; ++warm_up) {
        blocks_read_by_an_edit();
    }
    const int when_empty = blocks_read_by_an_edit();
    db.run(
        "INSERT INTO holdfast.locks (resource, mode, owner, user_name, expires_at, lease) "
        "SELECT md5(n::text), 'shared', md5(n::text), 'u', now() + '1 hour', '1 hour' FROM generate_series(1, 30000) "
        "n");
    CHECK(when_empty > 0);
    CHECK(blocks_read_by_an_edit() < when_empty + 150);
}

}  // namespace holdfast::testing
