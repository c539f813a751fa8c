#include "lock_table.hpp"

namespace holdfast::testing {

TEST_CASE_FIXTURE(LockTable, "a waiter gets the lock when it is released, lapses or is broken") {
    const Lock lock = manager.acquire(martin, {"order"});
    auto waiting = queue(david, {"order"}, {.wait = std::chrono::milliseconds::max()});
    SUBCASE("released") {
        manager.release(lock);
    }
    SUBCASE("lapsed") {
        lapse(lock);
    }
    SUBCASE("broken") {
        manager.break_locks({.user = "martin"}, "olga");
    }
    CHECK(waiting.get().token > lock.token);
    CHECK(manager.waiters().empty());
}

TEST_CASE_FIXTURE(LockTable, "a wait that runs out names the holder, leaves the queue and is reported") {
    manager.acquire(martin, {"order"});
    std::vector<std::pair<std::string, std::chrono::nanoseconds>> waits;
    const Observer observer{[&](const Event& event) {
        if (event.kind == Event::Kind::lock_wait) {
            waits.emplace_back(event.text, event.duration);
        }
    }};
    const LockManager observed{std::make_shared<Pool>(db.url(), PoolOptions{.observer = observer}),
                               {.policy = {.wait = 50ms}}};
    const auto error = thrown<LockDenied>([&] { observed.acquire(david, {"order"}); });
    CHECK(error.reason() == LockDenied::Reason::timed_out);
    CHECK_CONTAINS(error.what(), "the wait ran out, and martin holds it");
    CHECK(manager.waiters().empty());
    REQUIRE(waits.size() == 1);
    CHECK(waits[0].first == "order");
    CHECK(waits[0].second >= 50ms);
}

TEST_CASE_FIXTURE(LockTable, "a waiter leaves a pool's only connection to the holder") {
    manager = LockManager{std::make_shared<Pool>(db.url(), PoolOptions{.size = 1})};
    const Lock lock = manager.acquire(martin, {"order"});
    auto waiting = queue(david, {"order"});
    CHECK(manager.release(lock));
    CHECK(waiting.get().user == "david");
}

TEST_CASE_FIXTURE(LockTable, "a waiting writer is not overtaken by later readers") {
    const Lock reading = manager.acquire(martin, shared("order"));
    auto writer = queue(david, {"order"});
    CHECK_CONTAINS(denied(carol, shared("order")).what(), "david was waiting for it first (exclusive");
    CHECK(manager.acquire(martin, shared("order")).token == reading.token);
    auto reader = queue(carol, shared("order"));
    CHECK(manager.waiters({.resource = "order"}).at(0).user == "david");

    manager.release(reading);
    const Lock writing = writer.get();
    CHECK(held() == Lines{"order|exclusive|david"});
    manager.release(writing);
    CHECK(reader.get().token > writing.token);
}

TEST_CASE_FIXTURE(LockTable, "a living waiter renews its place") {
    const Lock lock = manager.acquire(martin, {"order"});
    auto waiting = queue(david, {"order"});
    const Timestamp since = manager.waiters().at(0).since;
    db.run("UPDATE holdfast.lock_waiters SET alive_until = now()");
    wait_until_queued(david);
    CHECK(manager.waiters().at(0).since == since);
    manager.release(lock);
    waiting.get();
}

TEST_CASE_FIXTURE(LockTable, "a waiter for several locks reserves only those that it has found taken") {
    const Lock lock = manager.acquire(martin, {"a"});
    auto waiting = in_background([&] { return manager.acquire_all(david, {{"a"}, {"b"}}, patient); });
    wait_until_queued(david);
    const Lock slipped_in = manager.acquire(carol, {"b"});
    wait_until("david to queue twice", [&] { return manager.waiters().size() == 2; });
    manager.release(slipped_in);
    CHECK(denied(carol, {"b"}).holders().empty());
    manager.release(lock);
    CHECK(waiting.get().size() == 2);
}

TEST_CASE_FIXTURE(LockTable, "an upgrade does not queue behind those who wait for the upgrader") {
    manager.acquire(martin, shared("order"));
    auto writer = queue(david, {"order"});
    auto reader_behind_writer = queue(carol, shared("order"));
    CHECK_NOTHROW(manager.acquire(martin, {"order"}));
    manager.release_all(martin.id);
    manager.release(writer.get());
    CHECK(reader_behind_writer.get().user == "carol");
}

TEST_CASE_FIXTURE(LockTable, "of two readers that both upgrade, the second is the victim") {
    LockPolicy policy = detecting;
    SUBCASE("with detection") {}
    SUBCASE("under a declared order") {
        policy = {.wait = 1min, .order = {"order"}};
    }
    manager.acquire(martin, shared("order"));
    manager.acquire(david, shared("order"));
    auto first = queue(martin, {"order"}, policy);
    const LockDenied error = denied(david, {"order"}, policy);
    CHECK(error.reason() == LockDenied::Reason::deadlock);
    CHECK_CONTAINS(error.what(), "deadlock, because martin holds it");
    manager.release_all(david.id);
    CHECK(first.get().mode == LockMode::exclusive);
}

TEST_CASE_FIXTURE(LockTable, "a chain of waiters is no deadlock") {
    manager.acquire(martin, {"a"});
    manager.acquire(david, {"b"});
    auto last = queue(carol, {"b"}, detecting);
    auto middle = queue(david, {"a"}, detecting);
    manager.release_all(martin.id);
    middle.get();
    manager.release_all(david.id);
    CHECK(last.get().resource == "b");
}

TEST_CASE_FIXTURE(LockTable, "waiters that see one cycle at the same moment choose one victim") {
    manager.acquire(martin, {"a"});
    manager.acquire(david, {"b"});
    const auto is_victim = [&](const LockOwner& owner, const std::string& resource) {
        bool victim = false;
        try {
            manager.acquire(owner, {resource}, detecting);
        } catch (const LockDenied& error) {
            victim = error.reason() == LockDenied::Reason::deadlock;
        }
        manager.release_all(owner.id);
        return victim;
    };
    // Both queue while Martin's lock is hidden. Then both are held where they would leave the queue, or before.
    db.run("UPDATE holdfast.locks SET owner = 'nobody' WHERE resource = 'a'");
    auto first = in_background([&] { return is_victim(martin, "b"); });
    auto second = in_background([&] { return is_victim(david, "a"); });
    wait_until("both to queue", [&] { return manager.waiters().size() == 2; });
    PlainConnection gate = db.connect();
    gate.run("BEGIN; SELECT FROM holdfast.lock_waiters FOR KEY SHARE");
    db.run("UPDATE holdfast.locks SET owner = 'martin-1' WHERE resource = 'a'");
    db.wait_for_blocked(2);
    gate.run("COMMIT");
    CHECK(first.get() != second.get());
}

TEST_CASE_FIXTURE(LockTable, "with all locks at the start, no further or stronger one can follow") {
    const LockPolicy policy{.all_at_start = true};
    manager.acquire_all(martin, {shared("a"), {"b"}}, policy);
    CHECK(manager.acquire_all(martin, {shared("a"), shared("b")}, policy).size() == 2);
    CHECK_CONTAINS(thrown<UsageError>([&] { manager.acquire(martin, {"c"}, policy); }).what(),
                   "all locks at the start");
    CHECK_THROWS_AS(manager.acquire(martin, {"a"}, policy), UsageError);
    db.run("UPDATE holdfast.locks SET expires_at = now()");
    CHECK(manager.acquire(martin, {"c"}, policy).resource == "c");
}

TEST_CASE_FIXTURE(LockTable, "a declared order goes by prefix, then by length, then by name") {
    const LockPolicy policy{.order = {"z/", "a/", "z/late/"}};
    const Lines ascending{"z/9", "z/10", "z/11", "a/1", "z/late/1", "b", "aa"};
    for (std::size_t first = 0; first < ascending.size(); ++first) {
        for (std::size_t second = 0; second < ascending.size(); ++second) {
            CAPTURE(ascending[first]);
            CAPTURE(ascending[second]);
            manager.acquire(martin, shared(ascending[first]), policy);
            if (second < first) {
                CHECK_THROWS_AS(manager.acquire(martin, {ascending[second]}, policy), UsageError);
            } else {
                CHECK_NOTHROW(manager.acquire(martin, {ascending[second]}, policy));
            }
            manager.release_all(martin.id);
        }
    }
    manager.acquire_all(martin, {{"a/1"}, shared("z/9")}, policy);
    CHECK_NOTHROW(manager.acquire(martin, shared("z/9"), policy));
    CHECK_CONTAINS(thrown<UsageError>([&] { manager.acquire(martin, {"z/9"}, policy); }).what(),
                   "Cannot lock \"z/9\" while holding \"a/1\"");
}

}  // namespace holdfast::testing
