#include "site.hpp"

#include <holdfast/offline_locks/lock_manager.hpp>
#include <holdfast/testing/wait.hpp>

#include <future>

namespace shop {

TEST_CASE_FIXTURE(Site, "interface: a business transaction's locks") {
    auto tx = db.begin("martin");
    tx.edit<Amendment>(1).wording = "some";
    tx.lock<Order>(1, LockOptions{.mode = LockMode::shared, .lease = 1h, .wait = 0ms});
    tx.lock("ledger");
    tx.lock_all({aggregate<Customer>(1), aggregate<Line>(4, LockMode::shared), LockTarget{"till", LockMode::shared}});
    tx.unlock("ledger");
    tx.unlock<Customer>(1);
    tx.renew_locks();
    CHECK(described(tx.locks()) == Lines{"exclusive public.contracts/1 martin", "shared public.orders/1 martin",
                                         "shared public.orders/2 martin", "shared till martin"});

    auto other = db.begin("david");
    const auto denied = thrown<LockDenied>([&] { other.edit<Contract>(1); });
    CHECK(denied.reason() == LockDenied::Reason::held);
    CHECK(denied.holders().at(0).user == "martin");

    db.locks().break_locks({.resource = db.resource<Contract>(1)}, "olga");
    const LostLock lost = thrown<LockLost>([&] { tx.commit(); }).lost().at(0);
    CHECK(lost.resource == "public.contracts/1");
    CHECK(lost.broken_by == "olga");
    CHECK(lost.holders.empty());
    tx.relock();
    tx.commit();
    CHECK(db.locks().locks().empty());

    const auto taken_by_reading = [&](Locking policy) {
        Model strict;
        strict.entity<Contract>("contracts").key(&Contract::id, "id").locking(policy);
        const Database strict_db{plain.url(), strict};
        auto reader = strict_db.begin("clara");
        reader.read<Contract>(2);
        return described(reader.locks());
    };
    CHECK(taken_by_reading(Locking::optimistic).empty());
    CHECK(taken_by_reading(Locking::read_write) == Lines{"shared public.contracts/2 clara"});
    CHECK(taken_by_reading(Locking::exclusive_read) == Lines{"exclusive public.contracts/2 clara"});
}

TEST_CASE("interface: locks without a model") {
    const testing::TestDatabase plain;
    const LockPolicy policy{
        .lease = 1h, .wait = 0ms, .detect_deadlocks = true, .all_at_start = false, .order = {"a", "b"}};
    const LockManager locks{plain.url(), LockManagerOptions{.policy = policy, .install_schema = true}};
    const LockManager other{std::make_shared<Pool>(plain.url())};
    const LockOwner martin{.id = "job-1", .user = "martin"};
    const LockOwner david{"job-2", "david"};

    const Lock lock = locks.acquire(martin, LockRequest{.resource = "b", .mode = LockMode::exclusive, .lease = 2h});
    CHECK(lock.owner == "job-1");
    CHECK(lock.expires_at > lock.taken_at + 1h);
    CHECK(locks.renew(lock).token == lock.token);
    CHECK_THROWS_AS(locks.acquire(martin, {"a"}), UsageError);
    CHECK(thrown<LockDenied>([&] { other.acquire(david, {"b"}, LockPolicy{.wait = 1ms}); }).reason() ==
          LockDenied::Reason::timed_out);
    transact(locks.pool(), {}, [&](SystemTransaction& system) { LockManager::fence(system, lock); });

    auto waiting = std::async(std::launch::async, [&] {
        return other.acquire_all(david, {{"b"}, {"c"}}, {{.wait = 1min}});
    });
    std::vector<LockWaiter> waiters;
    testing::wait_until("David waits", [&] { return !(waiters = locks.waiters({.user = "david"})).empty(); });
    const LockWaiter& waiter = waiters.front();
    CHECK(Lines{waiter.resource, waiter.owner, waiter.user} == Lines{"b", "job-2", "david"});
    CHECK(waiter.mode == LockMode::exclusive);
    CHECK(waiter.since >= lock.taken_at);
    CHECK(locks.release(lock));
    CHECK(waiting.get().at(0).token > lock.token);

    CHECK(locks.locks(LockFilter{.resource = "c", .user = "david", .owner = "job-2"}).size() == 1);
    CHECK(locks.release_all("job-2") == 2);
}

}  // namespace shop
