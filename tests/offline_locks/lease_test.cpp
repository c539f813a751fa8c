#include "lock_table.hpp"

#include <holdfast/offline_locks/detail/protocol.hpp>

namespace holdfast::testing {

TEST_CASE_FIXTURE(LockTable, "a lease is the same instant and length in every time zone") {
    // A zone whose summer time starts within the next 24 hours.
    const std::string changing = db.value(
        "SELECT format('AAA0BBB,%s/%s,%s', extract(doy FROM t) - 1, to_char(t, 'HH24:MI'), (extract(doy FROM t) + 99) "
        "% 365) "
        "FROM (SELECT now() AT TIME ZONE 'UTC' + interval '12 hours') soon (t)");
    for (const std::string& zone : Lines{"Pacific/Honolulu", "Asia/Tokyo", changing}) {
        const auto asked_in = [&](const std::string& time_zone, const LockOwner& owner) {
            const detail::locks::Acquisition acquisition{
                .owner = owner, .requests = {{zone}}, .settings = {{"TimeZone", time_zone}}};
            return detail::locks::acquire(manager.pool(), acquisition, {.lease = 24h}, {}).locks.at(0);
        };
        const Lock lock = asked_in(zone, martin);
        CHECK(lock.expires_at - lock.taken_at == 86'400s);
        const auto error =
            thrown<LockDenied>([&] { asked_in(zone == "Asia/Tokyo" ? "Pacific/Honolulu" : "Asia/Tokyo", david); });
        CHECK(error.holders().at(0).expires_at == lock.expires_at);
    }
}

TEST_CASE_FIXTURE(LockTable, "a lease starts after any wait for the lock's row") {
    const Lock old = manager.acquire(martin, {"order"});
    std::function<Lock()> call;
    SUBCASE("taking over") {
        lapse(old);
        call = [&] { return manager.acquire(david, {"order"}); };
    }
    SUBCASE("taking again") {
        call = [&] { return manager.acquire(martin, {"order"}); };
    }
    SUBCASE("renewing") {
        call = [&] { return manager.renew(old); };
    }
    PlainConnection other = db.connect();
    other.run("BEGIN; SELECT FROM holdfast.locks FOR UPDATE");
    auto lock = in_background(call);
    db.wait_for_blocked();
    const Timestamp still_waiting = server_time();
    other.run("COMMIT");
    CHECK(lock.get().expires_at > still_waiting + 15min);
}

TEST_CASE_FIXTURE(LockTable, "renewal repeats the lease that the lock was taken with") {
    const Lock lock = manager.acquire(martin, {.resource = "order", .lease = 2h});
    db.run("UPDATE holdfast.locks SET expires_at = clock_timestamp() + interval '1 minute'");
    const Timestamp before = server_time();
    const Lock renewed = manager.renew(lock);
    CHECK(renewed.expires_at > before + 2h);
    CHECK(renewed.expires_at < server_time() + 2h);
    CHECK(renewed.token == lock.token);
    CHECK(renewed.taken_at == lock.taken_at);
}

TEST_CASE_FIXTURE(LockTable, "a lapsed lease cannot be renewed, even if nobody wants the lock") {
    const Lock lock = manager.acquire(martin, {"order"});
    lapse(lock);
    CHECK_CONTAINS(thrown<LockLost>([&] { manager.renew(lock); }).what(), "the lock on \"order\" has lapsed");
    CHECK_FALSE(manager.release(lock));
}

TEST_CASE_FIXTURE(LockTable, "a former holder cannot touch a later grant") {
    const Lock old = manager.acquire(martin, {"order"});
    lapse(old);
    LockOwner next = david;
    SUBCASE("of someone else") {}
    SUBCASE("of its own") {
        next = martin;
    }
    const Lock later = manager.acquire(next, {"order"});
    CHECK(later.token > old.token);

    const auto lost = thrown<LockLost>([&] { manager.renew(old); });
    CHECK_CONTAINS(lost.what(), "now held by " + next.user);
    CHECK(lost.lost().at(0).holders.at(0).token == later.token);
    CHECK_FALSE(manager.release(old));
    SystemTransaction write{manager.pool()};
    CHECK_THROWS_AS(LockManager::fence(write, old), LockLost);
    CHECK(denied(carol, {"order"}).holders().at(0).expires_at == later.expires_at);
}

TEST_CASE_FIXTURE(LockTable, "a broken lock's holder learns who broke it, until it takes the lock again") {
    const Lock lock = manager.acquire(martin, {"order"});
    manager.break_locks({.resource = "order"}, "olga");
    const auto lost = thrown<LockLost>([&] { manager.renew(lock); });
    CHECK_CONTAINS(lost.what(), "was broken by olga");
    CHECK(lost.lost().at(0).broken_by == "olga");

    const Lock again = manager.acquire(martin, {"order"});
    lapse(again);
    CHECK_FALSE(thrown<LockLost>([&] { manager.renew(again); }).lost().at(0).broken_by);
}

TEST_CASE_FIXTURE(LockTable, "a renewal under way beats a takeover") {
    const Lock lock = manager.acquire(martin, {"order"});
    db.run("UPDATE holdfast.locks SET expires_at = clock_timestamp() + interval '1 second'");
    SystemTransaction renewal{manager.pool()};
    REQUIRE(renewal.execute(detail::locks::renew_live(martin.id)).size() == 1);
    wait_until("the old lease to end", [&] { return held().empty(); });
    auto takeover = in_background([&] { return denied(david, {"order"}); });
    db.wait_for_blocked();
    renewal.commit();
    CHECK(takeover.get().holders().at(0).token == lock.token);
    CHECK(held() == Lines{"order|exclusive|martin"});
}

TEST_CASE_FIXTURE(LockTable, "a lock that lapses in the middle of a decision still stands in its way") {
    manager.acquire(martin, {"order"});
    lapse(manager.acquire(carol, {"other"}));
    db.run(R"sql(
        CREATE FUNCTION lapse() RETURNS trigger LANGUAGE plpgsql AS
            $$ BEGIN UPDATE holdfast.locks SET expires_at = clock_timestamp(); RETURN NULL; END $$;
        CREATE TRIGGER lapse AFTER DELETE ON holdfast.locks EXECUTE FUNCTION lapse())sql");
    CHECK_THROWS_AS(manager.acquire_all(david, {{"order"}, {"other"}}), LockDenied);
}

TEST_CASE_FIXTURE(LockTable, "a fence holds off a takeover and a break until its transaction ends") {
    const Lock lock = manager.acquire(martin, {"order"});
    SystemTransaction write{manager.pool()};
    LockManager::fence(write, lock);
    CHECK(manager.renew(lock).token == lock.token);
    std::future<Lock> rival;
    SUBCASE("takeover") {
        lapse(lock);
        rival = in_background([&] { return manager.acquire(david, {"order"}); });
    }
    SUBCASE("break") {
        rival = in_background([&] { return manager.break_locks({.user = "martin"}, "olga").at(0); });
    }
    db.wait_for_blocked();
    write.commit();
    CHECK(rival.get().resource == "order");
}

TEST_CASE_FIXTURE(LockTable, "a fence refuses a lapsed lease that nobody has taken over") {
    const Lock lock = manager.acquire(martin, {"order"});
    SystemTransaction write{manager.pool()};
    lapse(lock);
    CHECK_THROWS_AS(LockManager::fence(write, lock), LockLost);
}

TEST_CASE_FIXTURE(LockTable, "a manager clears what has expired as it goes, and passes over rows in use") {
    manager.acquire_all(martin, {{"live"}, {"lapsed"}, {"in use"}, {"old break"}, {"new break"}});
    manager.break_locks({.resource = "old break"}, "olga");
    manager.break_locks({.resource = "new break"}, "olga");
    db.run(R"sql(
        UPDATE holdfast.locks SET expires_at = now() WHERE resource <> 'live';
        UPDATE holdfast.lock_breaks SET broken_at = now() - interval '31 days' WHERE resource = 'old break';
        INSERT INTO holdfast.lock_waiters VALUES ('dead', 'shared', 'x', 'x', now(), now() - interval '1 hour', 'w'),
                                                 ('alive', 'shared', 'x', 'x', now(), now() + interval '1 hour', 'w'))sql");
    PlainConnection other = db.connect();
    other.run("BEGIN; SELECT FROM holdfast.locks WHERE resource = 'in use' FOR UPDATE");

    LockManager{db.url()}.acquire(david, {"new"});
    CHECK(db.rows("SELECT resource FROM holdfast.locks ORDER BY 1") == Lines{"in use", "live", "new"});
    CHECK(db.rows("SELECT resource FROM holdfast.lock_breaks") == Lines{"new break"});
    CHECK(db.rows("SELECT resource FROM holdfast.lock_waiters") == Lines{"alive"});
}

}  // namespace holdfast::testing
