#include "orders.hpp"
#include "parts.hpp"

#include <pqxx/pqxx>

namespace holdfast::bench {
namespace {

struct OrderSummary {
    std::int64_t id{};
    std::string customer{};
    std::int64_t units{};

    bool operator==(const OrderSummary&) const = default;
};

using Summaries = std::vector<OrderSummary>;

constexpr std::size_t page_size = 25;

// With the limit in its text, the server keeps one plan. The subquery lets it stop at the end of the page.
constexpr const char* page_by_hand = R"(
    SELECT o.id, c.name, (SELECT coalesce(sum(quantity), 0) FROM order_lines WHERE order_id = o.id)
    FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.id > $1 ORDER BY o.id LIMIT 25)";

Summaries page_with_libpqxx(pqxx::connection& connection, std::int64_t last) {
    pqxx::nontransaction session{connection};
    const pqxx::result rows = session.exec_prepared("page", last);
    Summaries page;
    page.reserve(page_size);
    for (const auto& row : rows) {
        page.push_back({row[0].as<std::int64_t>(), row[1].as<std::string>(), row[2].as<std::int64_t>()});
    }
    return page;
}

Summaries page_with_holdfast(const Database& db, std::int64_t last) {
    return db.list<OrderSummary>(Query<Order>{}.after_row(last).limit(page_size), field(&Order::id),
                                 field(&Order::customer_id, &Customer::name), sum(field(&Line::quantity)));
}

}  // namespace

Figures list_page(const Stage& stage) {
    const int orders = stage.sized(1'000'000, 100);
    testing::TestDatabase database = stage.database(order_tables(orders, 3));
    database.run("VACUUM customers, orders, order_lines");
    const Database db{stage.loopback(database), order_model()};
    pqxx::connection connection{stage.loopback(database)};
    connection.prepare("page", page_by_hand);
    require(page_with_holdfast(db, 7) == page_with_libpqxx(connection, 7), "both list the same page");

    const auto paging = [orders](const std::function<Summaries(std::int64_t)>& list) -> Contender {
        return [orders, list](int step) {
            const std::int64_t last = std::int64_t{step} * 7919 % (orders - static_cast<int>(page_size));
            Summaries page;
            const double seconds = seconds_of([&] { page = list(last); });
            require(page.size() == page_size && page.front().id == last + 1, "each gets the page that it asks for");
            return seconds;
        };
    };
    const std::vector<Samples> samples =
        interleave({paging([&](std::int64_t last) { return page_with_holdfast(db, last); }),
                    paging([&](std::int64_t last) { return page_with_libpqxx(connection, last); })},
                   {stage.sized(40, 1), stage.sized(100, 2), 1});
    Figures figures;
    figures.add("holdfast_us", samples[0], in_us);
    figures.add("libpqxx_us", samples[1], in_us);
    figures.add("ratio_to_libpqxx", figures["holdfast_us"] / figures["libpqxx_us"]);
    return figures;
}

}  // namespace holdfast::bench
