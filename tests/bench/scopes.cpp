#include "parts.hpp"
#include "retrying.hpp"

#include <holdfast/holdfast.hpp>

#include <array>
#include <memory>
#include <random>

namespace holdfast::bench {
namespace {

constexpr int buyers_at_once = 8;

/// It records the sum that its commit relied on, which shows afterwards whether the commits were serial.
struct Purchase {
    std::int64_t id{};
    int customer_id{};
    int total{};
    std::int64_t earlier_total{};
};

/// Adds an order for the customer, on the given client.
using Buy = std::function<void(int client, int customer, int total)>;

std::string purchase_table(int customers) {
    return R"sql(
        CREATE TABLE orders (id bigserial PRIMARY KEY, customer_id integer NOT NULL, total integer NOT NULL,
                             earlier_total bigint NOT NULL);
        CREATE INDEX ON orders (customer_id);
        INSERT INTO orders (customer_id, total, earlier_total)
            SELECT c, 1, n FROM generate_series(0, 9) n, generate_series(1, )sql" +
           std::to_string(customers) + ") c; ANALYZE orders";
}

Buy buy_through_holdfast(const std::string& url, bool scoped) {
    Model model;
    auto orders = model.entity<Purchase>("orders");
    orders.key(&Purchase::id, "id").column(&Purchase::customer_id, "customer_id");
    orders.column(&Purchase::total, "total").column(&Purchase::earlier_total, "earlier_total");
    if (scoped) {
        orders.scope(&Purchase::customer_id);
    }
    return [db = Database{url, model, {.pool = {.size = buyers_at_once}}}](int, int customer, int total) {
        const auto work = [&](BusinessTransaction& tx) {
            tx.add(Purchase{0, customer, total, tx.sum(&Purchase::total, field(&Purchase::customer_id) == customer)});
        };
        db.retry("buyer", work, {.attempts = 1000});
    };
}

Buy buy_serializably(const std::string& url) {
    std::vector<std::shared_ptr<pqxx::connection>> clients;
    while (clients.size() < buyers_at_once) {
        pqxx::connection& connection = *clients.emplace_back(std::make_shared<pqxx::connection>(url));
        connection.prepare("sum", "SELECT coalesce(sum(total), 0) FROM orders WHERE customer_id = $1");
        connection.prepare("add", "INSERT INTO orders (customer_id, total, earlier_total) VALUES ($1, $2, $3)");
    }
    return [clients](int client, int customer, int total) {
        with_retries([&] {
            pqxx::transaction<pqxx::serializable> tx{*clients.at(static_cast<std::size_t>(client))};
            tx.exec_prepared("add", customer, total, tx.exec_prepared("sum", customer)[0][0].as<std::int64_t>());
            tx.commit();
        });
    };
}

}  // namespace

Figures check_scoped_queries(const Stage& stage) {
    const int customers = stage.sized(1000, 5);
    const int orders_each = stage.sized(250, 3);
    const std::string script = purchase_table(customers);
    std::array<testing::TestDatabase, 3> databases{stage.database(script), stage.database(script),
                                                   stage.database(script)};
    const auto rush = [&](const Buy& buy) -> Contender {
        return [&, buy](int step) {
            const auto buyer = [&](int client) {
                std::mt19937 engine{static_cast<unsigned>(step * buyers_at_once + client)};
                for (int order = 0; order < orders_each; ++order) {
                    buy(client, std::uniform_int_distribution{1, customers}(engine), order % 50 + 1);
                }
            };
            return buyers_at_once * orders_each / seconds_of([&] { on_threads(buyers_at_once, buyer); });
        };
    };
    const std::vector<Samples> rates = interleave({rush(buy_through_holdfast(stage.loopback(databases[0]), true)),
                                                   rush(buy_through_holdfast(stage.loopback(databases[1]), false)),
                                                   rush(buy_serializably(stage.loopback(databases[2])))},
                                                  stage.sized(Turns{6, 1, 1}, Turns{1}));
    const std::string sums = "SELECT customer_id, sum(total) FROM orders GROUP BY 1 ORDER BY 1";
    for (testing::TestDatabase& database : databases) {
        require(database.value<bool>(
                    "SELECT bool_and(earlier_total + total = running) FROM (SELECT *, sum(total) OVER (PARTITION BY "
                    "customer_id ORDER BY earlier_total) AS running FROM orders) o"),
                "each order saw the sum of those before it");
        require(database.rows(sums) == databases.front().rows(sums), "all contenders leave the same sums");
    }

    Figures figures;
    figures.add("holdfast_per_s", rates[0], 1);
    figures.add("table_gate_per_s", rates[1], 1);
    figures.add("serializable_per_s", rates[2], 1);
    figures.add("ratio_to_serializable", figures["holdfast_per_s"] / figures["serializable_per_s"]);
    return figures;
}

}  // namespace holdfast::bench
