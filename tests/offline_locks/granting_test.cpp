#include "lock_table.hpp"

#include <holdfast/offline_locks/detail/protocol.hpp>
#include <holdfast/orm/detail/digest.hpp>

#include <algorithm>

namespace holdfast::testing {

TEST_CASE_FIXTURE(LockTable, "an exclusive lock refuses both modes and names its holder") {
    const Lock lock = manager.acquire(martin, {"order"});
    CHECK(lock.expires_at - lock.taken_at == 15min);
    for (const LockMode mode : {LockMode::shared, LockMode::exclusive}) {
        const LockDenied error = denied(david, {"order", mode});
        CHECK(error.reason() == LockDenied::Reason::held);
        REQUIRE(error.holders().size() == 1);
        CHECK(error.holders()[0].owner == martin.id);
        CHECK(error.holders()[0].expires_at == lock.expires_at);
    }
    db.run("UPDATE holdfast.locks SET taken_at = '2020-01-02 03:04:05.6+00', expires_at = '2999-01-01 09:00+09'");
    CHECK_CONTAINS(denied(david, {"order"}).what(),
                   "Cannot lock \"order\" for david: martin holds it (exclusive, since 2020-01-02 03:04:05+00, until "
                   "2999-01-01 00:00:00+00).");
    CHECK_CONTAINS(denied({"martin-2", "martin"}, {"order"}).what(), "the same user in another draft");
}

TEST_CASE_FIXTURE(LockTable, "readers share a lock, and a writer is told of them all") {
    for (int reader = 1; reader <= 25; ++reader) {
        manager.acquire({std::to_string(reader), "reader" + std::to_string(reader)}, shared("order"));
    }
    const LockDenied error = denied(david, {"order"});
    CHECK(error.holders().size() == 25);
    CHECK_CONTAINS(error.what(), "reader10 holds it (shared");
    CHECK_CONTAINS(error.what(), "and 15 more");
}

TEST_CASE_FIXTURE(LockTable, "taking one's own lock again keeps its token and never weakens or shortens it") {
    const Lock first = manager.acquire(martin, {.resource = "order", .lease = 2h});
    const Lock again = manager.acquire(martin, shared("order"));
    CHECK(again.token == first.token);
    CHECK(again.mode == LockMode::exclusive);
    CHECK(again.expires_at == first.expires_at);
    CHECK(manager.acquire(martin, {.resource = "order", .lease = 3h}).expires_at >= first.expires_at + 1h);
}

TEST_CASE_FIXTURE(LockTable, "only a sole reader can upgrade, and gets a higher token") {
    manager.acquire(martin, shared("order"));
    const Lock other = manager.acquire(david, shared("order"));
    CHECK(denied(martin, {"order"}).holders().at(0).user == "david");
    CHECK(held() == Lines{"order|shared|david", "order|shared|martin"});
    manager.release(other);
    CHECK(manager.acquire(martin, {"order"}).token > other.token);
    CHECK(held() == Lines{"order|exclusive|martin"});
}

TEST_CASE_FIXTURE(LockTable, "a resource named twice in one call is locked once, in its strongest mode") {
    const std::vector<Lock> locks = manager.acquire_all(martin, {{"b"}, shared("a"), shared("b")});
    REQUIRE(locks.size() == 2);
    CHECK(locks[0].resource == "a");
    CHECK(held() == Lines{"a|shared|martin", "b|exclusive|martin"});
    CHECK(manager.acquire_all(martin, {}).empty());
}

TEST_CASE_FIXTURE(LockTable, "ten thousand locks are taken all or none") {
    std::vector<LockRequest> requests;
    requests.reserve(10'000);
    for (int key = 0; key < 10'000; ++key) {
        requests.push_back({"public.orders/" + std::to_string(key)});
    }
    const Lock obstacle = manager.acquire(david, shared("public.orders/9999"));
    CHECK(thrown<LockDenied>([&] { manager.acquire_all(martin, requests); }).holders().size() == 1);
    CHECK(held().size() == 1);

    manager.release(obstacle);
    CHECK(manager.acquire_all(martin, requests).size() == 10'000);
    const auto error = thrown<LockDenied>([&] { manager.acquire_all(david, requests); });
    CHECK(error.holders().size() == 10'000);
    CHECK(std::string{error.what()}.size() < 2'000);
    CHECK(manager.release_all(martin.id) == 10'000);
    CHECK(held().empty());
}

TEST_CASE_FIXTURE(LockTable, "names are compared whole, byte by byte") {
    const std::string stem(300, 'x');
    const Lines names{stem + "a", stem + "b", "order",       "Order",     "order ",
                      "NULL",     "",         "{\"a\",b\\}", "caf\u00e9", "cafe\u0301"};
    for (const std::string& name : names) {
        CHECK(manager.acquire({"owner of " + name, "someone"}, {name}).resource == name);
    }
    CHECK(held().size() == names.size());
}

TEST_CASE_FIXTURE(LockTable, "a name, an owner or a lease out of range is refused") {
    std::string noise;
    while (noise.size() < 5'000) {
        noise += detail::random_id();
    }
    const auto misuse = [&](const LockOwner& owner, const LockRequest& request) {
        return std::string{thrown<UsageError>([&] { manager.acquire(owner, request); }).what()};
    };
    CHECK_CONTAINS(misuse(martin, {noise}), "name is too long");
    CHECK_CONTAINS(misuse(martin, {noise.substr(0, 1'001)}), "name is too long");
    CHECK_CONTAINS(misuse({"", "martin"}, {"order"}), "owner's id");
    CHECK_CONTAINS(misuse({noise, "martin"}, {"order"}), "owner's id");
    CHECK_CONTAINS(misuse(martin, {.resource = "order", .lease = 0ms}), "lease");
    CHECK_CONTAINS(misuse(martin, {.resource = "order", .lease = std::chrono::milliseconds::max()}), "lease");
    CHECK(held().empty());
    CHECK(manager.acquire({noise.substr(1'000, 1'000), "martin"}, {noise.substr(0, 1'000)}).resource.size() == 1'000);
}

TEST_CASE_FIXTURE(LockTable, "a name with a NUL is refused, not cut short") {
    Lock lock = manager.acquire(martin, {"ab"});
    lock.resource = std::string{"ab\0cd", 5};
    CHECK_THROWS_AS(manager.acquire(david, {lock.resource}), ValueError);
    CHECK_THROWS_AS(manager.release(lock), ValueError);
    CHECK_THROWS_AS(manager.break_locks({.resource = lock.resource}, "ops"), ValueError);
    CHECK(held() == Lines{"ab|exclusive|martin"});
}

TEST_CASE_FIXTURE(LockTable, "of sixteen who ask at once, one wins and the others can go on") {
    constexpr int askers = 16;
    Pool pool{db.url(), {.size = askers}};
    for (const bool lapsed_row : {false, true}) {
        const std::string resource = lapsed_row ? "lapsed" : "new";
        if (lapsed_row) {
            lapse(manager.acquire(martin, {resource}));
        }
        // They all gather at the table, and go when it opens.
        PlainConnection gate = db.connect();
        gate.run("BEGIN; LOCK holdfast.lock_turns");
        std::vector<std::future<bool>> answers;
        answers.reserve(askers);
        for (int asker = 0; asker < askers; ++asker) {
            answers.push_back(in_background([&, asker] {
                SystemTransaction transaction{pool};
                bool won = true;
                try {
                    detail::locks::acquire(transaction, {{std::to_string(asker), "user"}, {{resource}}}, {}, {});
                } catch (const LockDenied&) {
                    won = false;
                }
                transaction.commit();
                return won;
            }));
        }
        db.wait_for_blocked(askers);
        gate.run("COMMIT");
        CHECK(std::ranges::count_if(answers, [](auto& answer) { return answer.get(); }) == 1);
    }
    CHECK(held().size() == 2);
}

TEST_CASE_FIXTURE(LockTable, "a decision waits for one under way on its resource, and for no other") {
    SystemTransaction first{manager.pool()};
    detail::locks::acquire(first, {martin, {{"order"}}}, {}, {});
    CHECK(manager.acquire(carol, {"another order"}).user == "carol");
    auto second = in_background([&] { return denied(david, {"order"}); });
    db.wait_for_blocked();
    first.commit();
    CHECK(second.get().holders().at(0).user == "martin");
    CHECK(db.value<int>("SELECT count(*) FROM holdfast.lock_turns") == 0);
}

TEST_CASE("a manager that may not install its schema says how to get it") {
    const TestDatabase db;
    const auto error = thrown<UsageError>([&] { const LockManager manager{db.url(), {.install_schema = false}}; });
    CHECK_CONTAINS(error.what(), "holdfast migrate up");
    const LockManager installer{db.url()};
    CHECK(LockManager{db.url(), {.install_schema = false}}.acquire(martin, {"order"}).user == "martin");
}

TEST_CASE_FIXTURE(LockTable, "an operator lists and breaks locks by resource, user or owner") {
    const LockOwner second_draft{"martin-2", "martin"};
    manager.acquire_all(martin, {shared("a"), {"b"}});
    manager.acquire_all(david, {shared("a"), {"c"}});
    manager.acquire_all(second_draft, {{"d"}, {"e"}});
    lapse(manager.acquire(second_draft, {"f"}));
    CHECK(manager.locks().size() == 6);
    CHECK(manager.locks({.user = "martin"}).size() == 4);
    CHECK(manager.locks({.resource = "a", .user = "david"}).at(0).owner == david.id);

    CHECK_THROWS_AS(manager.break_locks({}, "ops"), UsageError);
    CHECK_THROWS_AS(manager.break_locks({.user = "david"}, ""), UsageError);
    CHECK(manager.break_locks({.resource = "a"}, "ops").size() == 2);
    CHECK(manager.break_locks({.owner = martin.id}, "ops").at(0).resource == "b");
    CHECK(manager.break_locks({.user = "martin"}, "ops").size() == 2);
    CHECK(held() == Lines{"c|exclusive|david"});
}

}  // namespace holdfast::testing
