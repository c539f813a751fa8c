#include <holdfast/testing/child_process.hpp>
#include <holdfast/testing/postgres_server.hpp>
#include <holdfast/testing/wait.hpp>

#include "relayed_pool.hpp"

#include <algorithm>
#include <future>
#include <iostream>

using namespace holdfast;
using namespace holdfast::testing;
using namespace std::chrono_literals;

namespace {

struct PoolOfOne : RelayedPool {
    PoolOfOne() : RelayedPool{{.size = 1}} {}
};

/// Borrows `count` connections at once, and returns their backends in order.
std::vector<int> backends_of(Pool& pool, std::size_t count) {
    std::vector<BorrowedConnection> loans;
    std::vector<int> pids;
    while (loans.size() < count) {
        pids.push_back(loans.emplace_back(pool.borrow())->execute({"SELECT pg_backend_pid()"}).get<int>());
    }
    std::sort(pids.begin(), pids.end());
    return pids;
}

}  // namespace

TEST_CASE("a pool connects only when asked, and needs a size") {
    const TemporaryFolder no_server;
    Pool pool{"host=" + no_server.path()};
    CHECK(pool.status().idle == 0);
    CHECK_THROWS_AS(pool.borrow(), Unavailable);
    CHECK(pool.status().in_use == 0);
    CHECK_THROWS_AS(Pool("host=" + no_server.path(), {.size = 0}), UsageError);
}

TEST_CASE("a forked child gets its own connections and leaves its parent's alone") {
    const TestDatabase db;
    std::optional<Pool> pool{std::in_place, db.url()};
    const std::vector<int> parents = backends_of(*pool, 3);
    BorrowedConnection loan = pool->borrow();
    loan->execute({"BEGIN"});
    const long transaction = loan->execute({"SELECT txid_current()"}).get<long>();

    bool uses_pool = true;
    SUBCASE("when it uses the pool") {}
    SUBCASE("when it only destroys the pool") {
        uses_pool = false;
    }
    ChildProcess child{[&] {
        std::cout << (uses_pool ? RelayedPool::backend(*pool) : 0);
        loan.reset();
        pool.reset();
    }};
    REQUIRE(child.wait() == 0);
    CHECK(std::count(parents.begin(), parents.end(), std::stoi(child.output())) == 0);
    CHECK(loan->execute({"SELECT txid_current()"}).get<long>() == transaction);
    loan.reset();
    CHECK(backends_of(*pool, 3) == parents);
}

TEST_CASE("a pool outlives a restart of its server, and loses no capacity in the outage") {
    PostgresServer server{{.settings = {"DateStyle=German"}}};
    Pool pool{server.url(), {.size = 5, .wait = 10ms}};
    const auto check_ten_loads = [&] {
        for (int load = 0; load < 10; ++load) {
            CHECK(pool.execute({"SELECT date '2001-02-03'"}).get<std::string>() == "2001-02-03");
        }
        CHECK(backends_of(pool, 5).size() == 5);
    };
    backends_of(pool, 5);
    server.restart();
    check_ten_loads();

    server.crash();
    for (int attempt = 0; attempt < 7; ++attempt) {
        CHECK(thrown<Unavailable>([&] { pool.borrow(); }).facts().sqlstate == "08001");
    }
    CHECK(thrown<Unavailable>([&] { pool.execute({"SELECT 1"}); }).stored() == Stored::no);
    server.start();
    check_ten_loads();
}

TEST_CASE_FIXTURE(RelayedPool, "idle connections that were terminated are not lent") {
    Pool direct{db.url()};
    for (const int pid : backends_of(direct, 3)) {
        terminate(pid);
    }
    direct.execute(add(1));
    CHECK(stored() == "1");
}

TEST_CASE_FIXTURE(PoolOfOne, "a transaction that a borrower leaves open is rolled back") {
    const int before = backend(pool);
    BorrowedConnection loan = pool.borrow();
    loan->execute({"BEGIN"});
    loan->execute(add(1));
    SUBCASE("while it is sound") {
        CHECK(loan->status() == TransactionStatus::open);
    }
    SUBCASE("after it has failed") {
        CHECK_THROWS(loan->execute(add(1)));
        CHECK(loan->status() == TransactionStatus::failed);
    }
    loan.reset();
    CHECK(pool.borrow()->status() == TransactionStatus::idle);
    pool.execute(add(2));
    CHECK(stored() == "2");
    CHECK(backend(pool) == before);
}

TEST_CASE_FIXTURE(PoolOfOne, "settings and roles do not pass to the next borrower") {
    db.run("CREATE SCHEMA other; CREATE TABLE other.notes (id int)");
    const Statement state{
        "SELECT concat_ws(' ', current_user, session_user, current_setting('search_path'), "
        "date '2001-02-03', current_setting('statement_timeout'), pg_backend_pid())"};
    const auto before = pool.execute(state).get<std::string>();
    for (const char* change : {"SET search_path = other", "SET DateStyle = German", "SET ROLE pg_monitor",
                               "SET SESSION AUTHORIZATION pg_monitor", "RESET ALL"}) {
        INFO(std::string{change});
        pool.borrow()->execute({change});
        CHECK(pool.execute(state).get<std::string>() == before);
        pool.execute({change});
        CHECK(pool.execute(state).get<std::string>() == before);
        transact(pool, {}, [&](SystemTransaction& transaction) { transaction.execute({change}); });
        CHECK(pool.execute(state).get<std::string>() == before);
    }
    pool.execute(add(1));
    CHECK(stored() == "1");
}

TEST_CASE_FIXTURE(PoolOfOne, "eight threads share one connection") {
    std::vector<std::future<void>> threads;
    threads.reserve(8);
    for (int thread = 0; thread < 8; ++thread) {
        threads.push_back(std::async(std::launch::async, [&, thread] {
            for (int id = thread * 20; id < (thread + 1) * 20; id += 2) {
                pool.execute(add(id));
                transact(pool, {}, [&](SystemTransaction& transaction) { transaction.execute(add(id + 1)); });
            }
        }));
    }
    for (auto& thread : threads) {
        thread.get();
    }
    CHECK(db.value<int>("SELECT count(*) FROM notes") == 160);
    CHECK(pool.status().idle == 1);
    CHECK(pool.status().in_use == 0);
}

TEST_CASE("a borrower gives up when the pool stays in use") {
    const TestDatabase db;
    Pool pool{db.url(), {.size = 1, .wait = 20ms}};
    BorrowedConnection only = pool.borrow();
    CHECK_CONTAINS(thrown<Unavailable>([&] { pool.borrow(); }).what(), "all 1 of the pool stayed in use for 20 ms");
    CHECK(thrown<Unavailable>([&] { pool.execute({"SELECT 1"}); }).stored() == Stored::no);
    CHECK(pool.status().waiting == 0);
    only.reset();
    CHECK_NOTHROW(pool.borrow());
}

TEST_CASE_FIXTURE(PoolOfOne, "borrowers are served in the order of asking") {
    BorrowedConnection only = pool.borrow();
    std::string order;
    std::vector<std::future<void>> waiters;
    for (const char name : {'a', 'b', 'c', 'd'}) {
        waiters.push_back(std::async(std::launch::async, [&, name] {
            const BorrowedConnection loan = pool.borrow();
            order += name;
        }));
        wait_until("the borrower waits", [&] { return pool.status().waiting == waiters.size(); });
    }
    only.reset();
    only = pool.borrow();
    CHECK(order == "abcd");
    only.reset();
}

TEST_CASE("a loan may outlive its pool") {
    const TestDatabase db;
    const BorrowedConnection loan = Pool{db.url()}.borrow();
    CHECK(loan->execute({"SELECT 1"}).get<int>() == 1);
}
