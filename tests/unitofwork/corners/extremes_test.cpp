#include <holdfast/orm/detail/digest.hpp>
#include <holdfast/testing/wait.hpp>

#include "shop.hpp"

#include <future>

namespace holdfast::testing {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

/// Text that the server cannot compress to fit an index.
std::string noise(std::size_t bytes) {
    std::string text;
    while (text.size() < bytes) {
        text += detail::random_id();
    }
    return text.substr(0, bytes);
}

}  // namespace

TEST_CASE_FIXTURE(Shop, "a user and a series may have 2,000 bytes, and a title and an idempotency key any number") {
    const std::string name = noise(2000);
    const std::string key = noise(100'000);
    auto tx = db.begin(name, {.idempotency_key = key});
    tx.edit<Customer>(7);
    Product& rope = tx.edit<Product>("rope");
    Order& order = tx.edit<Order>(43);
    rope.name = "Hemp";
    CHECK_CONTAINS(thrown<UsageError>([&] { tx.assign_number(order, &Order::customer_id, name + '!'); }).what(),
                   "2000");
    db.start_numbers_at(name, 7);
    tx.assign_number(order, &Order::customer_id, name);
    tx = db.resume(tx.suspend(noise(100'000)), name);
    tx.commit();
    CHECK(db.receipt(name, key).has_value());

    CHECK_THROWS_AS((void)db.begin(name + '!'), UsageError);
    CHECK_THROWS_AS(db.start_numbers_at(name + '!', 1), UsageError);
}

TEST_CASE("the longest durations mean for ever") {
    constexpr milliseconds ever = milliseconds::max();
    Shop shop{shop_model(),
              {.pool = {.size = 1, .wait = ever, .timeouts = {seconds::max(), ever, ever}},
               .locks = {.wait = ever},
               .draft_lifetime = seconds::max() - seconds{1},
               .receipt_lifetime = seconds::max(),
               .settle_time = ever,
               .attempt_lifetime = seconds::max()}};
    auto tx = shop.db.begin("martin");
    tx.edit<Customer>(7).name = "Grace";
    shop.next_request(tx);
    auto waiter = std::async(std::launch::async, [&] {
        shop.meanwhile([](BusinessTransaction& other) { other.edit<Customer>(7).name += " Hopper"; });
    });
    wait_until("the other to queue", [&] { return !shop.db.locks().waiters().empty(); });
    {
        const BorrowedConnection only = shop.db.pool().borrow();
        wait_until("the other to wait for the pool", [&] { return shop.db.pool().status().waiting == 1; });
    }
    tx.commit();
    waiter.get();
    CHECK(shop.db.read<Customer>(7).name == "Grace Hopper");
    CHECK_THROWS_AS(shop.db.locks().acquire({"job", "olga"}, {.resource = "name", .lease = ever}), UsageError);
}

TEST_CASE("a negative wait is none, and a negative timeout is refused") {
    constexpr milliseconds least = milliseconds::min();
    Shop shop{shop_model(), {.pool = {.size = 1, .wait = least}, .locks = {.wait = least}, .settle_time = least}};
    auto tx = shop.db.begin("martin");
    tx.edit<Customer>(7);
    CHECK_THROWS_AS(shop.meanwhile([](BusinessTransaction& other) { other.edit<Customer>(7); }), LockDenied);
    const BorrowedConnection only = shop.db.pool().borrow();
    CHECK_THROWS_AS(shop.db.pool().borrow(), Unavailable);
    CHECK_THROWS_AS(Connection(shop.server.url(), {.statement = least}), UsageError);
    CHECK_THROWS_AS(Connection(shop.server.url(), {.idle_in_transaction = least}), UsageError);
}

// If each step copied the condition, these would take many minutes; if they recursed, they would overflow the stack.
TEST_CASE_FIXTURE(Shop, "a condition is built in a loop, from either end") {
    const auto id = field(&Order::id);
    Condition<Order> some = id == 41;
    const Condition<Order> first = some;
    for (int step = 0; step < 100'000; ++step) {
        some = step % 2 == 0 ? some || id == 43 + step : id == 43 + step || some;
        if (step == 3000) {
            CHECK(db.count<Order>(some) == 2);
        }
    }
    CHECK(db.count<Order>(first) == 1);
    CHECK_CONTAINS(thrown<UsageError>([&] { db.count<Order>(some); }).what(), "65,535");

    Condition<Order> deep;
    for (int step = 0; step < 100'000; ++step) {
        deep = !deep;
    }
    CHECK_CONTAINS(thrown<UsageError>([&] { db.count<Order>(deep); }).what(), "nested");
}

}  // namespace holdfast::testing
