#include "lock_witness.hpp"

#include <holdfast/testing/child_process.hpp>
#include <holdfast/testing/shared_memory.hpp>
#include <holdfast/testing/wait.hpp>

#include <unistd.h>

#include <future>
#include <iostream>

namespace holdfast::testing {
namespace {

using namespace std::chrono_literals;
using ClerkStep = std::function<void(BusinessTransaction&)>;

void sign_customer(BusinessTransaction& tx) {
    tx.edit<Customer>(7).name += " " + tx.user();
}

void sign_order(BusinessTransaction& tx) {
    *tx.edit<Order>(42).note += " " + tx.user();
}

/// A process that takes its first step, and its second when told to. It then commits, or gives up.
class CrossingClerk {
public:
    CrossingClerk(const std::string& url, const std::string& user, const LockPolicy& policy, const ClerkStep& first,
                  const ClerkStep& second)
        : process_{[&] {
              const Database db{url, shop_model(Locking::exclusive_write, Locking::exclusive_write), {.locks = policy}};
              auto tx = db.begin(user);
              try {
                  first(tx);
                  std::cerr << "ready" << std::flush;
                  cue_.arrive_and_wait();
                  second(tx);
                  tx.commit();
                  std::cout << "committed" << std::flush;
              } catch (const LockDenied& error) {
                  std::cout << Lines{"held", "timed out", "deadlock"}.at(static_cast<std::size_t>(error.reason()))
                            << std::flush;
              } catch (const UsageError&) {
                  std::cout << "misuse" << std::flush;
              }
          }} {}

    void await_first_step() { process_.wait_for_output("ready"); }
    void go_on() const { cue_.arrive_and_wait(); }

    std::string ending() {
        REQUIRE_MESSAGE(process_.wait() == 0, process_.errors());
        return process_.output();
    }

private:
    ProcessBarrier cue_{2};
    ChildProcess process_;
};

Lines signatures(Shop& shop) {
    return shop.server.rows("SELECT name, note FROM customers, orders WHERE customers.id = 7 AND orders.id = 42");
}

}  // namespace

TEST_CASE_FIXTURE(Shop, "of two clerks who each want what the other holds, David gives way and Martin commits") {
    LockPolicy for_martin{.wait = 1min};
    LockPolicy for_david;
    std::string ending;
    SUBCASE("refusal at once") {
        for_martin = {};
        ending = "held";
    }
    SUBCASE("a bounded wait") {
        for_david.wait = 100ms;
        ending = "timed out";
    }
    SUBCASE("a declared order") {
        for_martin = for_david = {.wait = 1min, .order = {"public.customers/", "public.orders/"}};
        ending = "misuse";
    }
    SUBCASE("detection") {
        for_martin = for_david = {.wait = 1min, .detect_deadlocks = true};
        ending = "deadlock";
    }
    CrossingClerk martin{server.url(), "martin", for_martin, sign_customer, sign_order};
    CrossingClerk david{server.url(), "david", for_david, sign_order, sign_customer};
    martin.await_first_step();
    david.await_first_step();
    const bool martin_waits = for_martin.wait > 0ms;
    if (martin_waits) {
        martin.go_on();
        wait_until("Martin to queue", [&] { return !db.locks().waiters().empty(); });
    }
    david.go_on();
    CHECK(david.ending() == ending);
    if (!martin_waits) {
        martin.go_on();
    }
    CHECK(martin.ending() == "committed");
    CHECK(signatures(*this) == Lines{"Ada martin|rush martin"});
    CHECK(live_locks(server).empty());
}

TEST_CASE_FIXTURE(Shop, "with all locks at the start, one clerk gets both and the other neither") {
    const LockPolicy policy{.all_at_start = true};
    const auto lock_both = [](BusinessTransaction& tx) {
        tx.lock_all({aggregate<Order>(42), aggregate<Customer>(7)});
        sign_customer(tx);
    };
    CrossingClerk martin{server.url(), "martin", policy, lock_both, sign_order};
    martin.await_first_step();
    CHECK(CrossingClerk{server.url(), "david", policy, lock_both, sign_order}.ending() == "held");
    martin.go_on();
    CHECK(martin.ending() == "committed");

    CrossingClerk one_by_one{server.url(), "david", policy, sign_order, sign_customer};
    one_by_one.go_on();
    CHECK(one_by_one.ending() == "misuse");
    CHECK(signatures(*this) == Lines{"Ada martin|rush martin"});
}

TEST_CASE_FIXTURE(Shop, "an editor frozen past its lease cannot commit when it wakes") {
    ChildProcess editor{[&] {
        auto tx = db.begin("martin");
        sign_customer(tx);
        kill(getpid(), SIGSTOP);
        tx.commit();
    }};
    wait_until("the grant", [&] { return !live_locks(server).empty(); });
    lapse_locks_of(server, "martin");
    auto david = db.begin("david");
    sign_customer(david);
    wait_until("the editor to end", [&] {
        editor.signal(SIGCONT);
        return !editor.running();
    });
    CHECK_CONTAINS(editor.errors(), "now held by david");
    david.commit();
    CHECK(signatures(*this) == Lines{"Ada david|rush"});
}

TEST_CASE("an optimistic commit and a grant that overlap take turns") {
    Shop shop{shop_model(Locking::optimistic)};
    const Database direct{shop.server.url(), shop_model(Locking::exclusive_write)};
    // A deferred trigger stops one side just before its COMMIT, when it has done everything else.
    const auto stop_writers_of = [&](const std::string& table) {
        shop.server.run(
            "CREATE FUNCTION stop() RETURNS trigger LANGUAGE plpgsql AS "
            "'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';"
            "CREATE CONSTRAINT TRIGGER stop AFTER INSERT OR UPDATE ON " +
            table + " INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION stop(); SELECT pg_advisory_lock(1)");
    };
    auto optimist = shop.db.begin("martin");
    sign_customer(optimist);
    auto holder = direct.begin("david");
    ClerkStep take = [](BusinessTransaction& tx) { tx.edit<Customer>(7); };
    bool commit_first = true;
    SUBCASE("the commit first, then a lock by key") {}
    SUBCASE("the commit first, then a lock by query") {
        take = [](BusinessTransaction& tx) { tx.edit_all<Customer>(); };
    }
    SUBCASE("the commit first, then a lock on request") {
        take = [](BusinessTransaction& tx) {
            tx.lock<Customer>(7);
            tx.read<Customer>(7);
        };
    }
    SUBCASE("the grant first") {
        commit_first = false;
    }

    stop_writers_of(commit_first ? "customers" : "holdfast.locks");
    const std::function<void()> commit = [&] { optimist.commit(); };
    const std::function<void()> grant = [&] { take(holder); };
    auto first = std::async(std::launch::async, commit_first ? commit : grant);
    shop.server.wait_for_blocked(1);
    auto second = std::async(std::launch::async, commit_first ? grant : commit);
    wait_until("the second to wait or end", [&] {
        return second.wait_for(0s) == std::future_status::ready ||
               shop.server.value<int>(
                   "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' "
                   "AND datname = current_database()") == 2;
    });
    shop.server.run("SELECT pg_advisory_unlock(1)");
    first.get();
    if (commit_first) {
        second.get();
    } else {
        CHECK_THROWS_AS(second.get(), LockDenied);
    }
    sign_customer(holder);
    holder.commit();
    CHECK(signatures(shop) == Lines{commit_first ? "Ada martin david|rush" : "Ada david|rush"});
}

}  // namespace holdfast::testing
