#include "run_holdfast.hpp"

#include <holdfast/holdfast.hpp>

namespace holdfast::testing {

TEST_CASE("outbox lists, requeues and discards parked messages") {
    const TestDatabase server;
    const Database db{server.url(), Model{}};
    const auto outbox = [&](std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), "outbox");
        return run_holdfast(server.url(), std::move(arguments));
    };
    auto tx = db.begin("martin");
    tx.publish("mail", "1", "");
    tx.publish("mail", "2", "");
    tx.commit();
    db.relay([](const Message&) { throw std::runtime_error{"no route"}; }, {.attempts = 1});
    const std::string first = db.outbox().failed().at(0).message.id;
    CHECK_CONTAINS(outbox({"list"}).output, first);
    CHECK_CONTAINS(outbox({"list"}).output, "parked    no route");
    CHECK(!contains(outbox({"list", "--tenant", "7"}).output, first));
    CHECK(outbox({"requeue"}).exit_code == 2);
    CHECK(outbox({"requeue", "mistyped"}).exit_code == 1);
    CHECK(outbox({"discard", first}).exit_code == 0);
    CHECK(outbox({"discard", first}).exit_code == 1);
    CHECK(outbox({"requeue", "--all"}).output == "Requeued 1\n");
    CHECK(db.relay([](const Message& message) { CHECK(message.key == "2"); }) == 1);
}

}  // namespace holdfast::testing
