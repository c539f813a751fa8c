// How fast one relay delivers, beside how fast one client publishes.

#include "orders.hpp"
#include "parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace holdfast::bench {
namespace {

constexpr int outbox_keys = 5000;

std::string payload_for(int step) {
    return fmt::format(R"({{"step": {}, "state": "confirmed", "customer": "customer 17", "total": "1234.50"}})", step);
}

/// Publishes `count` messages, in commits that have one for each key.
void fill_outbox(const Database& db, int count) {
    for (int step = 0; step < count;) {
        auto tx = db.begin("clerk");
        for (const int end = std::min(count, step + outbox_keys); step < end; ++step) {
            tx.publish("order.changed", std::to_string(step % outbox_keys), payload_for(step));
        }
        tx.commit();
    }
}

/// Per second, from `count` that wait until none does.
double delivery_rate(const Database& db, int count) {
    int step = 0;
    int in_order = 0;
    std::vector<int> last(outbox_keys + 1, -1);
    const double seconds = seconds_of([&] {
        db.relay([&](const Message& message) {
            const int number = std::stoi(message.payload.substr(message.payload.find(' ')));
            in_order += std::exchange(last.at(std::stoul(message.key)), number) < number ? 1 : 0;
            ++step;
        });
    });
    require(step == count && in_order == count, "each message is delivered once, and in order");
    return count / seconds;
}

}  // namespace

Figures relay_messages(const Stage& stage) {
    const int orders = stage.sized(outbox_keys, 5);
    const testing::TestDatabase database = stage.database(order_tables(orders));
    const Database db{stage.loopback(database), order_model()};
    const int commits = stage.sized(20'000, 10);
    const int backlog = stage.sized(1'000'000, 50);

    Figures figures;
    figures.add("commits_per_s", commits / seconds_of([&] {
                                     for (int step = 0; step < commits; ++step) {
                                         auto tx = db.begin("clerk");
                                         revise(tx, step % orders + 1, step);
                                         tx.publish("order.changed", std::to_string(step % orders + 1),
                                                    payload_for(step));
                                         tx.commit();
                                     }
                                 }));
    figures.add("delivered_per_s", delivery_rate(db, commits));
    fill_outbox(db, backlog);
    figures.add("delivered_1m_per_s", delivery_rate(db, backlog));
    figures.add("ratio_to_commits",
                std::min(figures["delivered_per_s"], figures["delivered_1m_per_s"]) / figures["commits_per_s"]);
    return figures;
}

}  // namespace holdfast::bench
