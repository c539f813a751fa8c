#include "overlap.hpp"

#include <map>
#include <random>

namespace holdfast::testing {
namespace {

constexpr RelayOptions patient{.first_pause = std::chrono::hours{1}};

/// The payloads that get through. The handler throws for `poison`.
Lines relayed(const Outbox& outbox, const std::string& poison = "-", const RelayOptions& options = patient) {
    Lines payloads;
    const std::size_t count = outbox.relay(
        [&](const Message& message) {
            if (message.payload == poison) {
                throw std::runtime_error{"refused \xff"};
            }
            payloads.push_back(message.payload);
        },
        options);
    CHECK(count == payloads.size());
    return payloads;
}

/// A commit for each. Its first letter is the key.
void publish_each(const Database& db, const Lines& payloads) {
    for (const std::string& payload : payloads) {
        auto tx = db.begin("martin");
        tx.publish("orders", payload.substr(0, 1), payload);
        tx.commit();
    }
}

}  // namespace

TEST_CASE_FIXTURE(Shop, "a message is stored if and only if its commit is, and lasts through a draft") {
    auto refused = db.begin("martin");
    refused.edit<Order>(41).lines[0].quantity = 0;
    refused.publish("orders", "41", "refused");
    CHECK_THROWS_AS(refused.commit(), ConstraintViolation);
    CHECK_THROWS_AS(refused.publish("", "41", ""), UsageError);

    auto tx = db.begin("martin");
    tx.edit<Order>(42).note = "mine";
    tx.publish("orders", "42", "replaced");
    tx.publish("orders", "42", "é \"kept\"");
    tx.publish("orders", "43", "withdrawn");
    tx.withdraw("orders", "43");
    next_request(tx);
    CHECK(server.value<int>("SELECT format FROM holdfast.drafts") == 2);
    CHECK(relayed(db.outbox()).empty());
    CHECK(relay.round_trips_of([&] { tx.commit(); }) == 1);
    CHECK(relayed(db.outbox()) == Lines{"é \"kept\""});

    relay.cut_after("holdfast.outbox (");
    publish_each(db, {"once"});
    CHECK(relayed(db.outbox()) == Lines{"once"});
    CHECK(server.value<int>("SELECT count(*) FROM holdfast.outbox_claims") == 0);
}

TEST_CASE_FIXTURE(Shop, "a message that is older than a merge stops the commit until it is published again") {
    auto tx = db.begin("martin");
    tx.edit<Order>(42).note = "mine";
    tx.publish("orders", "42", "mine");
    tx.rebase();
    CHECK(!tx.messages().at(0).outdated);
    meanwhile([](BusinessTransaction& other) { other.edit<Order>(42).note = "theirs"; });
    const Clash clash = tx.rebase().at(0);
    CHECK(tx.messages().at(0).outdated);
    tx.publish("orders", "42", "still mine");
    tx.resolve(clash.id, Resolution::take_theirs);
    next_request(tx);
    CHECK_CONTAINS(thrown<UsageError>([&] { tx.commit(); }).what(), "before a merge");
    tx.publish("orders", "42", "theirs");
    tx.commit();
    CHECK(relayed(db.outbox()) == Lines{"theirs"});
}

TEST_CASE("a message from before_commit describes the attempt that commits") {
    Shop shop{shop_model(), {.before_commit = [](BusinessTransaction& tx) {
                  for (const Order& order : tx.edited<Order>()) {
                      tx.publish("orders", std::to_string(order.lines.size()), *order.note);
                  }
              }}};
    auto tx = shop.db.begin("martin");
    tx.edit<Order>(42).note = "mine";
    shop.server.run("DELETE FROM order_lines WHERE id = 3");
    CHECK_THROWS_AS(tx.commit(), Conflict);
    tx.rebase();
    tx.commit();
    CHECK(shop.server.rows("SELECT key, payload FROM holdfast.outbox") == Lines{"1|mine"});
}

TEST_CASE_FIXTURE(Shop, "a repeat with another message is other content") {
    const auto send = [&](const char* payload) {
        auto tx = db.begin("martin", {.idempotency_key = "click"});
        tx.publish("orders", "42", payload);
        tx.commit();
    };
    send("one");
    CHECK(thrown<AlreadyCommitted>([&] { send("one"); }).same_content());
    CHECK(!thrown<AlreadyCommitted>([&] { send("two"); }).same_content());
}

TEST_CASE_FIXTURE(Shop, "commits that share only a key take turns, and a slow commit's message is not passed over") {
    auto slow = db.begin("martin");
    slow.publish("orders", "a", "a1");
    PausedCommit paused{*this, slow};
    publish_each(db, {"b1"});
    CHECK(relayed(db.outbox()) == Lines{"b1"});
    bool overtook = false;
    paused.finish_during([&] {
        publish_each(db, {"a2"});
        overtook = server.connect().value<int>("SELECT count(*) FROM holdfast.outbox") == 1;
    });
    CHECK(!overtook);
    CHECK(relayed(db.outbox()) == Lines{"a1", "a2"});
}

TEST_CASE_FIXTURE(Shop, "a failure holds up only its own key, is retried later and later, and is then parked") {
    const Outbox outbox = db.outbox();
    const RelayOptions options{.batch = 2, .attempts = 3, .first_pause = std::chrono::minutes{10}};
    publish_each(db, {"a1", "a2", "a3", "a4", "a5", "a6", "b1"});
    CHECK(relayed(outbox, "a2", options) == Lines{"a1", "b1"});
    const FailedMessage failed = outbox.failed().at(0);
    CHECK(failed.error == "refused \\xff");
    CHECK(!outbox.discard(failed.message.id));
    for (const int minutes : {10, 20}) {
        CHECK(relayed(outbox).empty());
        CHECK(server.value<int>("SELECT round(extract(epoch FROM max(retry_at) - now()) / 60) FROM holdfast.outbox") ==
              minutes);
        server.run("UPDATE holdfast.outbox SET retry_at = now() WHERE retry_at IS NOT NULL");
        CHECK(relayed(outbox, "a2", options).empty());
    }
    CHECK(!outbox.failed().at(0).retry_at);
    CHECK(outbox.failed().at(0).message.id == failed.message.id);
    CHECK(outbox.requeue() == 1);
    publish_each(db, {"a7"});
    CHECK(relayed(outbox, "a4", {.attempts = 1}) == Lines{"a2", "a3"});
    CHECK(outbox.discard(outbox.failed().at(0).message.id));
    CHECK(relayed(outbox) == Lines{"a5", "a6", "a7"});
}

TEST_CASE_FIXTURE(Shop, "a relay keeps others off its keys until its lease ends") {
    publish_each(db, {"a1", "a2", "b1"});
    const auto stall = [&](const Message&) {
        CHECK(relayed(db.outbox()) == Lines{"b1"});
        server.run("UPDATE holdfast.outbox_claims SET expires_at = now()");
        CHECK(relayed(db.outbox(), "-", {.limit = 1}) == Lines{"a1"});
    };
    CHECK(db.relay(stall, {.limit = 1}) == 1);
    CHECK(relayed(db.outbox()) == Lines{"a2"});
    CHECK_THROWS_AS(db.relay(stall, {.batch = 0}), UsageError);
}

TEST_CASE_FIXTURE(Shop, "a relay that freezes in its turn is cut off by the next") {
    publish_each(db, {"a1"});
    const PoolOptions watchful{.timeouts = {.stalled = std::chrono::milliseconds{20}}};
    const auto take = [](const Message&) {};
    std::future<std::size_t> frozen;
    std::promise<void> thawing;
    relay.pause_before("claimed_messages", [thawed = thawing.get_future().share()] { thawed.wait(); });
    frozen = std::async(std::launch::async, [&] { return db.relay(take); });
    wait_until("the turn to be taken", [&] {
        return !server.rows("SELECT FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock'").empty();
    });
    const std::size_t taken_over = Outbox{std::make_shared<Pool>(server.url(), watchful)}.relay(take);
    thawing.set_value();
    CHECK(taken_over + frozen.get() == 1);
}

TEST_CASE_FIXTURE(Shop, "a tenant's messages go to its own relay, or to one for everyone") {
    publish_each(db.for_tenant("1"), {"a1"});
    publish_each(db.for_tenant("2"), {"a2"});
    publish_each(db.for_tenant("3"), {"a3"});
    CHECK(relayed(db.outbox()).empty());
    CHECK(relayed(db.for_tenant("1").outbox(), "a1", {.attempts = 1}).empty());
    const Outbox second = db.for_tenant("2").outbox();
    CHECK(second.failed().empty());
    CHECK(second.requeue() == 0);
    CHECK(!second.discard(server.value("SELECT id FROM holdfast.outbox WHERE held")));
    CHECK(relayed(second) == Lines{"a2"});
    CHECK(Outbox{std::make_shared<Pool>(server.url())}.relay([](const Message& one) { CHECK(one.tenant == "3"); }) ==
          1);
}

TEST_CASE_FIXTURE(Shop, "racing relays with failing handlers deliver each key's messages once and in order") {
    constexpr int rounds = 25;
    constexpr std::size_t keys = 8;
    for (int round = 0; round < rounds; ++round) {
        meanwhile([&](BusinessTransaction& tx) {
            for (std::size_t key = 0; key < keys; ++key) {
                tx.publish("orders", std::to_string(key), std::to_string(round));
            }
        });
    }
    std::mutex mutex;
    std::mt19937 random{7};  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp)
    std::map<std::string, int> next;
    int out_of_order = 0;
    const auto handler = [&](const Message& message) {
        const std::lock_guard lock{mutex};
        if (random() % 6 == 0) {
            throw std::runtime_error{"not now"};
        }
        out_of_order += std::to_string(next[message.key]++) == message.payload ? 0 : 1;
    };
    const auto drain = [&] { return db.relay(handler, {.batch = 5, .first_pause = std::chrono::milliseconds{0}}); };
    auto second = std::async(std::launch::async, drain);
    auto third = std::async(std::launch::async, drain);
    const std::size_t own = drain();
    CHECK(own + second.get() + third.get() == rounds * keys);
    CHECK(out_of_order == 0);
}

}  // namespace holdfast::testing
