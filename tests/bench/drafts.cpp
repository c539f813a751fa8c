#include "orders.hpp"
#include "parts.hpp"

namespace holdfast::bench {
namespace {

constexpr int lines_in_growth = 2;

void edit_every_order(const std::string& url) {
    const Database db{url, order_model()};
    std::string draft;
    {
        auto tx = db.begin("clerk");
        for (Order& order : tx.edit_all<Order>()) {
            order.note += '+';
            order.lines.front().quantity += 1;
        }
        draft = tx.suspend();
    }
    auto resumed = db.resume(draft, "clerk");
    resumed.commit();
}

/// Edits `orders` fresh aggregates in one business transaction, and records by how much memory grew.
Contender whole_table_editor(const Stage& stage, int orders, Samples& megabytes) {
    return [&stage, orders, &megabytes](int) {
        testing::TestDatabase database = stage.database(order_tables(orders, lines_in_growth));
        const std::string total = "SELECT sum(quantity) FROM order_lines";
        const int before = database.value<int>(total);
        const Cost cost = cost_of([&] { edit_every_order(stage.loopback(database)); });
        require(database.value<int>("SELECT count(*) FROM orders WHERE note = 'new+' AND version = 2") == orders &&
                    database.value<int>(total) == before + orders,
                "every order is edited once");
        megabytes.push_back(cost.peak_mb - cost.start_mb);
        return cost.seconds;
    };
}

}  // namespace

Figures suspend_and_resume(const Stage& stage) {
    const int orders = stage.sized(1000, 5);
    testing::TestDatabase with_drafts = stage.database(order_tables(orders));
    testing::TestDatabase without = stage.database(order_tables(orders));
    const Database drafting{stage.loopback(with_drafts), order_model()};
    const Database direct{stage.loopback(without), order_model()};
    Samples suspends;
    Samples resumes;
    const auto in_two_requests = [&](int step) {
        return seconds_of([&] {
            auto tx = drafting.begin("clerk");
            revise(tx, step % orders + 1, step);
            std::string draft;
            suspends.push_back(seconds_of([&] { draft = tx.suspend(); }));
            resumes.push_back(seconds_of([&] { tx = drafting.resume(draft, "clerk"); }));
            tx.commit();
        });
    };
    const auto in_one_request = [&](int step) {
        return seconds_of([&] {
            auto tx = direct.begin("clerk");
            revise(tx, step % orders + 1, step);
            tx.commit();
        });
    };
    const std::vector<Samples> samples =
        interleave({in_two_requests, in_one_request}, stage.sized(Turns{50, 20, 2}, Turns{2, 3}));
    require(order_digest(with_drafts) == order_digest(without), "a draft changes nothing about an edit");

    Figures figures;
    figures.add("suspend_us", suspends, in_us);
    figures.add("resume_us", resumes, in_us);
    figures.add("edit_with_draft_us", samples[0], in_us);
    figures.add("edit_without_us", samples[1], in_us);
    return figures;
}

Figures grow_tenfold(const Stage& stage) {
    const int orders = stage.sized(10'000, 20);
    Samples small_mb;
    Samples large_mb;
    const std::vector<Samples> samples =
        interleave({whole_table_editor(stage, orders, small_mb), whole_table_editor(stage, 10 * orders, large_mb)},
                   {stage.sized(3, 1)});

    Figures figures;
    figures.add("small_ms", samples[0], in_ms);
    figures.add("large_ms", samples[1], in_ms);
    figures.add("small_mb", quantile(small_mb, 0.5));
    figures.add("large_mb", quantile(large_mb, 0.5));
    figures.add("time_ratio", figures["large_ms"] / figures["small_ms"]);
    figures.add("memory_ratio", figures["large_mb"] / figures["small_mb"]);
    return figures;
}

}  // namespace holdfast::bench
