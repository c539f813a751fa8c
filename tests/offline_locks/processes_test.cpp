#include "lock_table.hpp"

#include <holdfast/orm/detail/backoff.hpp>
#include <holdfast/testing/child_process.hpp>
#include <holdfast/testing/relay.hpp>

#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>
#include <iostream>
#include <list>
#include <random>

namespace {
std::time_t wall_clock_error = 0;
}

// Stands in for the C library's, so that a child process can have a wrong clock.
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {  // NOLINT(readability-inconsistent-*)
    const auto status = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
    time->tv_sec += clock == CLOCK_REALTIME ? wall_clock_error : 0;
    return status;
}

namespace holdfast::testing {
namespace {

/// How a call for locks ended, in a word.
std::string ending_of(const std::function<void()>& call) {
    try {
        call();
        return "granted";
    } catch (const LockDenied& error) {
        return Lines{"held", "timed out", "deadlock"}.at(static_cast<std::size_t>(error.reason()));
    } catch (const UsageError&) {
        return "misuse";
    }
}

/// A process that takes its first locks, and asks for one more when told to.
class Editor {
public:
    Editor(LockTable& table, const LockOwner& owner, const LockPolicy& policy, const std::vector<LockRequest>& first,
           const std::string& second)
        : table_{table}, owner_{owner}, process_{[&] {
              const LockManager manager{table.db.url(), {.policy = policy}};
              PlainConnection cues = table.db.connect();
              std::cout << "first: " << ending_of([&] { manager.acquire_all(owner, first); }) << std::endl;
              wait_until("the cue",
                         [&] { return !cues.rows("SELECT 1 FROM cues WHERE who = '" + owner.id + "'").empty(); });
              std::cout << "second: " + ending_of([&] { manager.acquire(owner, {second}); }) << std::endl;
          }} {
        process_.wait_for_output("\n");
    }

    void go_on() { table_.db.run("INSERT INTO cues VALUES ('" + owner_.id + "')"); }

    std::string story() {
        REQUIRE_MESSAGE(process_.wait() == 0, process_.errors());
        return process_.output();
    }

private:
    LockTable& table_;
    LockOwner owner_;
    ChildProcess process_;
};

struct Editors : LockTable {
    Editors() { db.run("CREATE TABLE cues (who text)"); }
};

/// Martin holds the customer and wants the order; David holds the order and wants the customer.
struct Crossing {
    Editor of_martin;
    Editor of_david;

    Crossing(LockTable& table, const LockPolicy& for_martin, const LockPolicy& for_david)
        : of_martin{table, martin, for_martin, {{"customer"}}, "order"},
          of_david{table, david, for_david, {{"order"}}, "customer"} {}
};

std::string second_call(const std::string& ending) {
    return "first: granted\nsecond: " + ending + "\n";
}

}  // namespace

TEST_CASE_FIXTURE(Editors, "crossing editors: the later comer is refused at once") {
    Crossing crossing{*this, {}, {}};
    crossing.of_david.go_on();
    CHECK(crossing.of_david.story() == second_call("held"));
    manager.release_all(david.id);
    crossing.of_martin.go_on();
    CHECK(crossing.of_martin.story() == second_call("granted"));
}

TEST_CASE_FIXTURE(Editors, "crossing editors: the second is stopped by the policy, and the first goes on") {
    LockPolicy for_martin = patient;
    LockPolicy for_david;
    std::string ending;
    SUBCASE("a bounded wait") {
        for_david = {.wait = 100ms};
        ending = "timed out";
    }
    SUBCASE("a declared order") {
        for_martin = for_david = {.wait = 1min, .order = {"customer", "order"}};
        ending = "misuse";
    }
    SUBCASE("detection") {
        for_martin = for_david = detecting;
        ending = "deadlock";
    }
    Crossing crossing{*this, for_martin, for_david};
    crossing.of_martin.go_on();
    wait_until_queued(martin);
    crossing.of_david.go_on();
    CHECK(crossing.of_david.story() == second_call(ending));
    manager.release_all(david.id);
    CHECK(crossing.of_martin.story() == second_call("granted"));
}

TEST_CASE_FIXTURE(Editors, "crossing editors: a lease that lapses ends the deadlock") {
    Crossing crossing{*this, patient, patient};
    crossing.of_martin.go_on();
    crossing.of_david.go_on();
    wait_until("both to queue", [&] { return manager.waiters().size() == 2; });
    lapse(manager.locks({.user = "david"}).at(0));
    CHECK(crossing.of_martin.story() == second_call("granted"));
    manager.release_all(martin.id);
    CHECK(crossing.of_david.story() == second_call("granted"));
}

TEST_CASE_FIXTURE(Editors, "crossing editors: with all locks at the start, the loser holds nothing") {
    const LockPolicy policy{.all_at_start = true};
    Editor of_martin{*this, martin, policy, {{"customer"}, {"order"}}, "invoice"};
    Editor of_david{*this, david, policy, {{"order"}, {"customer"}, {"invoice"}}, "order"};
    CHECK(held() == Lines{"customer|exclusive|martin", "order|exclusive|martin"});
    of_martin.go_on();
    CHECK(of_martin.story() == second_call("misuse"));
    manager.release_all(martin.id);
    of_david.go_on();
    CHECK(of_david.story() == "first: held\nsecond: granted\n");
}

TEST_CASE_FIXTURE(Editors, "a cycle of three processes has one victim") {
    Editor of_martin{*this, martin, detecting, {{"a"}}, "b"};
    Editor of_david{*this, david, detecting, {{"b"}}, "c"};
    Editor of_carol{*this, carol, detecting, {{"c"}}, "a"};
    of_martin.go_on();
    of_david.go_on();
    wait_until("two to queue", [&] { return manager.waiters().size() == 2; });
    of_carol.go_on();
    CHECK(of_carol.story() == second_call("deadlock"));
    manager.release_all(carol.id);
    CHECK(of_david.story() == second_call("granted"));
    manager.release_all(david.id);
    CHECK(of_martin.story() == second_call("granted"));
}

TEST_CASE_FIXTURE(LockTable, "a killed waiter loses its place") {
    manager.acquire(martin, shared("order"));
    ChildProcess waiter{[&] { manager.acquire(david, {"order"}, patient); }};
    wait_until_queued(david);
    waiter.signal(SIGKILL);
    waiter.wait();
    CHECK(manager.acquire(carol, shared("order"), LockPolicy{.wait = 10s}).user == "carol");
    CHECK(manager.waiters().empty());
}

TEST_CASE_FIXTURE(LockTable, "a process with a wrong clock neither sets nor judges a lease by it") {
    const auto ask_with_error = [&](std::chrono::seconds error, const LockOwner& owner, const std::string& resource) {
        ChildProcess process{[&] {
            const auto right_time = std::chrono::system_clock::now();
            wall_clock_error = error.count();
            std::cout << std::chrono::round<std::chrono::minutes>(std::chrono::system_clock::now() - right_time).count()
                      << ' ' << ending_of([&] { manager.acquire(owner, {.resource = resource, .lease = 2min}); })
                      << std::flush;
        }};
        process.wait();
        return process.output();
    };
    manager.acquire(martin, {.resource = "a", .lease = 2min});
    CHECK(ask_with_error(3min, david, "a") == "3 held");
    const Timestamp before = server_time();
    CHECK(ask_with_error(-3min, martin, "b") == "-3 granted");
    CHECK(denied(david, {"b"}).holders().at(0).expires_at > before + 2min);
}

TEST_CASE_FIXTURE(LockTable, "a holder frozen past its lease cannot write when it wakes") {
    db.run("CREATE TABLE reports (author text)");
    ChildProcess holder{[&] {
        const Lock lock = manager.acquire(martin, {"report"});
        kill(getpid(), SIGSTOP);
        transact(manager.pool(), {}, [&](SystemTransaction& transaction) {
            transaction.execute({"INSERT INTO reports VALUES ('martin')"});
            LockManager::fence(transaction, lock);
        });
    }};
    wait_until("the grant", [&] { return !held().empty(); });
    lapse(manager.locks().at(0));
    manager.acquire(david, {"report"});
    wait_until("the holder to end", [&] {
        holder.signal(SIGCONT);
        return !holder.running();
    });
    CHECK_CONTAINS(holder.errors(), "now held by david");
    CHECK(db.rows("TABLE reports").empty());
}

TEST_CASE_FIXTURE(LockTable, "a grant whose answer is lost is still the caller's") {
    Relay relay{db.url()};
    const LockManager remote{relay.url(), {.policy = {.all_at_start = true}}};
    relay.cut_after("COMMIT");
    const Lock lock = remote.acquire(martin, {"order"});
    CHECK(relay.cuts() == 1);
    CHECK(lock.token == 1);
    CHECK(held() == Lines{"order|exclusive|martin"});
}

TEST_CASE_FIXTURE(LockTable, "eight processes that fight over five resources never hold incompatible locks") {
    constexpr int rounds = 200;
    // Each tenure is stamped from one counter, after the grant and before the release.
    db.run("CREATE SEQUENCE ticks; CREATE TABLE tenures (resource text, exclusive bool, token int8, during int8range)");
    const auto fight = [&](unsigned seed) {
        std::mt19937 random{seed};
        const LockOwner owner{std::to_string(seed), "fighter"};
        const auto pick = [&] {
            return LockRequest{std::to_string(random() % 5),
                               random() % 2 == 0 ? LockMode::shared : LockMode::exclusive};
        };
        for (int round = 0; round < rounds;) {
            try {
                const std::vector<Lock> locks =
                    manager.acquire_all(owner, {pick(), pick()}, random() % 2 == 0 ? patient : LockPolicy{});
                const auto from = manager.pool().execute({"SELECT nextval('ticks')"}).get<std::int64_t>();
                for (const Lock& lock : locks) {
                    manager.pool().execute(
                        sql("INSERT INTO tenures VALUES ($1, $2, $3, int8range($4, nextval('ticks')))", lock.resource,
                            lock.mode == LockMode::exclusive, lock.token, from));
                }
                ++round;
            } catch (const LockDenied&) {
                detail::back_off(2);
                continue;
            }
            if (random() % 4 == 0) {
                manager.pool().execute(
                    sql("UPDATE holdfast.locks SET expires_at = now() WHERE (resource, owner) IN "
                        "(SELECT resource, owner FROM holdfast.locks WHERE owner = $1 ORDER BY 1 FOR UPDATE)",
                        owner.id));
            } else {
                manager.release_all(owner.id);
            }
        }
    };
    std::list<ChildProcess> fighters;
    for (unsigned seed = 1; seed <= 8; ++seed) {
        fighters.emplace_back([&] { fight(seed); });
    }
    for (ChildProcess& fighter : fighters) {
        REQUIRE_MESSAGE(fighter.wait() == 0, fighter.errors());
    }
    const std::string pairs =
        "SELECT count(*) FROM tenures a JOIN tenures b USING (resource) WHERE a.token < b.token AND ";
    CHECK(db.value<int>("SELECT count(DISTINCT token) FROM tenures") > 2'500);
    CHECK(db.value<int>(pairs + "(a.exclusive OR b.exclusive) AND NOT a.during << b.during") == 0);
    CHECK(db.value<int>(pairs + "a.during && b.during") > 0);
    CHECK(db.value<int>("SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()") == 0);
}

}  // namespace holdfast::testing
