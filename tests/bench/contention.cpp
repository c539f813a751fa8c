#include "orders.hpp"
#include "parts.hpp"

#include <fmt/core.h>

#include <thread>

namespace holdfast::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t connections = 8;

DatabaseOptions patient_pool() {
    return {.pool = {.size = connections, .wait = 5min}};
}

struct Product {
    std::int64_t id{};
    int stock{};
};

void sell_by_adjust(const Database& db, std::int64_t product) {
    auto tx = db.begin("seller");
    tx.adjust(&Product::stock, product, Decimal{-1}, {.at_least = Decimal{0}});
    tx.commit();
}

void sell_by_retry(const Database& db, std::int64_t product) {
    db.retry("seller", [&](BusinessTransaction& tx) { tx.edit<Product>(product).stock -= 1; }, {.attempts = 1000});
}

void sell_by_lock(const Database& db, std::int64_t product) {
    auto tx = db.begin("seller");
    tx.lock<Product>(product, {.wait = 1min});
    tx.edit<Product>(product).stock -= 1;
    tx.commit();
}

struct WayToSell {
    const char* figure;
    void (*sell)(const Database& db, std::int64_t product);
};

/// Each way has one product, which all sellers sell at once.
Figures rush_on_product(const Stage& stage, const std::vector<WayToSell>& ways) {
    const int sellers = stage.sized(static_cast<int>(connections), 2);
    const int sales_each = stage.sized(50, 3);
    const int rounds = stage.sized(5, 1);
    testing::TestDatabase database = stage.database(
        fmt::format("CREATE TABLE products (id bigint PRIMARY KEY, stock integer NOT NULL, version integer NOT NULL);"
                    "INSERT INTO products SELECT generate_series(1, {}), {}, 1",
                    ways.size(), sellers * sales_each * (rounds + 1)));
    Model model;
    model.entity<Product>("products").key(&Product::id, "id").counter(&Product::stock, "stock").version("version");
    const Database db{stage.loopback(database), model, patient_pool()};

    std::vector<Contender> contenders;
    contenders.reserve(ways.size());
    for (const WayToSell& way : ways) {
        contenders.emplace_back([&, product = std::ssize(contenders) + 1](int) {
            const auto seller = [&](int) {
                for (int sale = 0; sale < sales_each; ++sale) {
                    way.sell(db, product);
                }
            };
            return sellers * sales_each / seconds_of([&] { on_threads(sellers, seller); });
        });
    }
    const std::vector<Samples> rates = interleave(contenders, {rounds, 1, 1});
    require(database.value<bool>("SELECT bool_and(stock = 0) FROM products"), "every sale counts once");

    Figures figures;
    for (std::size_t index = 0; index < ways.size(); ++index) {
        figures.add(ways[index].figure, rates[index], 1);
    }
    return figures;
}

/// Holds the order's row, and so a connection, while the clerk thinks.
void edit_in_long_transaction(Pool& pool, std::int64_t id, int step, std::chrono::milliseconds think_time) {
    SystemTransaction transaction{pool};
    const std::vector<Result> loaded = transaction.run(
        {.statements = {sql(by_hand::select_order + std::string{" FOR NO KEY UPDATE"}, id),
                        sql(by_hand::select_lines, id), sql(by_hand::select_buyer + std::string{" FOR SHARE"}, id)},
         .keeps_session = true});
    Order order{id, loaded[0].get<std::int64_t>(), loaded[0].get<std::string>(0, 1),
                loaded[1].as(&Line::id, &Line::item, &Line::quantity)};
    const Customer buyer{order.customer_id, loaded[2].get<std::string>(), loaded[2].get<std::int64_t>(0, 1)};
    const std::int64_t dropped = revise(order, buyer, step);
    std::this_thread::sleep_for(think_time);
    const std::vector<Line>& lines = order.lines;
    transaction.run(
        {.statements = {sql(by_hand::update_order, id, loaded[0].get<int>(0, 2), order.note),
                        sql(by_hand::update_line, lines[0].id, lines[0].quantity),
                        sql(by_hand::update_line, lines[1].id, lines[1].quantity), sql(by_hand::delete_line, dropped),
                        sql(by_hand::insert_line, id, lines.back().item, lines.back().quantity)},
         .keeps_session = true});
    transaction.commit();
}

void edit_through_draft(const Database& db, std::int64_t id, int step, std::chrono::milliseconds think_time) {
    auto tx = db.begin("clerk");
    revise(tx, id, step);
    const std::string draft = tx.suspend();
    std::this_thread::sleep_for(think_time);
    tx = db.resume(draft, "clerk");
    tx.commit();
}

}  // namespace

Figures lock_among_many(const Stage& stage) {
    const int held = stage.sized(100'000, 200);
    testing::TestDatabase crowded_database = stage.database("");
    testing::TestDatabase empty_database = stage.database("");
    const LockManager crowded{stage.loopback(crowded_database)};
    const LockManager empty{stage.loopback(empty_database)};
    constexpr int per_owner = 100;
    for (int first = 0; first < held; first += per_owner) {
        std::vector<LockRequest> requests;
        for (int number = first; number < first + per_owner; ++number) {
            requests.push_back({"order/" + std::to_string(2 * number)});
        }
        crowded.acquire_all({"owner " + std::to_string(first), "others"}, std::move(requests));
    }
    const auto taker = [held](const LockManager& locks) -> Contender {
        return [held, &locks](int step) {
            const LockRequest between_others{"order/" + std::to_string(2 * (step * 7919 % held) + 1)};
            Lock lock;
            const double seconds = seconds_of([&] { lock = locks.acquire({"mine", "clerk"}, between_others); });
            require(locks.release(lock), "a lock that was taken is held");
            return seconds;
        };
    };
    const std::vector<Samples> samples =
        interleave({taker(crowded), taker(empty)}, stage.sized(Turns{50, 20, 2}, Turns{2, 2}));
    require(crowded_database.value<int>("SELECT count(*) FROM holdfast.locks") == held, "the other locks stay");

    Figures figures;
    figures.add("among_100k_us", samples[0], in_us);
    figures.add("among_none_us", samples[1], in_us);
    return figures;
}

Figures sell_hot_product(const Stage& stage) {
    return rush_on_product(
        stage, {{"adjust_per_s", sell_by_adjust}, {"retry_per_s", sell_by_retry}, {"lock_per_s", sell_by_lock}});
}

Figures hand_off_lock(const Stage& stage) {
    Figures figures = rush_on_product(stage, {{"lock_per_s", sell_by_lock}, {"retry_per_s", sell_by_retry}});
    figures.add("ratio_to_retry", figures["lock_per_s"] / figures["retry_per_s"]);
    return figures;
}

Figures serve_clerks(const Stage& stage) {
    const int clerks = stage.sized(1000, 12);
    const std::chrono::milliseconds think_time = stage.sized(50ms, 1ms);
    testing::TestDatabase ours = stage.database(order_tables(clerks));
    testing::TestDatabase theirs = stage.database(order_tables(clerks));
    const Database db{stage.loopback(ours), order_model(), patient_pool()};
    Pool pool{stage.loopback(theirs), patient_pool().pool};
    const auto all_clerks = [&](const Editor& editor) -> Contender {
        return [&, editor](int step) {
            return seconds_of([&] { on_threads(clerks, [&](int clerk) { editor(clerk + 1, step); }); });
        };
    };
    const std::vector<Samples> samples = interleave(
        {all_clerks([&](std::int64_t order, int step) { edit_through_draft(db, order, step, think_time); }),
         all_clerks([&](std::int64_t order, int step) { edit_in_long_transaction(pool, order, step, think_time); })},
        {stage.sized(3, 1)});
    require(order_digest(ours) == order_digest(theirs), "both kinds of clerk leave the same orders");

    Figures figures;
    figures.add("holdfast_ms", samples[0], in_ms);
    figures.add("long_transactions_ms", samples[1], in_ms);
    figures.add("think_ms", static_cast<double>(think_time.count()));
    return figures;
}

}  // namespace holdfast::bench
