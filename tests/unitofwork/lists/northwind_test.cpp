#include "shown.hpp"

#include <holdfast/testing/samples.hpp>
#include <holdfast/testing/temporary_folder.hpp>
#include <holdfast/testing/test.hpp>

namespace holdfast::testing::northwind {
namespace {

struct Category {
    int id{};
    std::string name{};
};

struct Product {
    int id{};
    std::string name{};
    std::optional<int> category{};
    std::optional<int> in_stock{};
    std::optional<int> on_order{};
    std::optional<int> reorder_level{};
};

struct Customer {
    std::string id{};
    std::string name{};
};

struct Detail {
    int product{};
    float price{};
    int quantity{};
    float discount{};
};

struct Order {
    int id{};
    std::optional<std::string> customer{};
    std::optional<Date> placed{};
    std::optional<Date> required{};
    std::optional<Date> shipped{};
    std::vector<Detail> details{};
};

Model traders_model() {
    Model model;
    model.entity<Category>("categories").key(&Category::id, "category_id").column(&Category::name, "category_name");
    model.entity<Product>("products")
        .key(&Product::id, "product_id")
        .column(&Product::name, "product_name")
        .column(&Product::category, "category_id")
        .reference<Category>(&Product::category)
        .column(&Product::in_stock, "units_in_stock")
        .column(&Product::on_order, "units_on_order")
        .column(&Product::reorder_level, "reorder_level");
    model.entity<Customer>("customers").key(&Customer::id, "customer_id").column(&Customer::name, "company_name");
    model.entity<Order>("orders")
        .key(&Order::id, "order_id")
        .column(&Order::customer, "customer_id")
        .reference<Customer>(&Order::customer)
        .column(&Order::placed, "order_date")
        .column(&Order::required, "required_date")
        .column(&Order::shipped, "shipped_date")
        .children(&Order::details, "order_details", "order_id", [](Mapping<Detail>& detail) {
            detail.key(&Detail::product, "product_id")
                .reference<Product>(&Detail::product)
                .column(&Detail::price, "unit_price")
                .column(&Detail::quantity, "quantity")
                .column(&Detail::discount, "discount");
        });
    return model;
}

}  // namespace

TEST_CASE("reports on Northwind agree with hand-written SQL" * needs_samples()) {
    TestDatabase server{read_file(samples() + "/northwind/1_northwind.sql")};
    const Database db{server.url(), traders_model()};
    auto tx = db.begin("ada");
    const auto agrees = [&](const Shown& report, const std::string& by_hand) {
        CHECK_MESSAGE(report.size() > 2, by_hand);
        CHECK_MESSAGE(report == server.rows(by_hand), by_hand);
    };
    const auto placed = field(&Order::placed);
    const auto shipped = field(&Order::shipped);
    const auto in_1997 = placed.year() == from_value<Date>("1997-01-01");

    const auto category = field(&Order::details, &Detail::product, &Product::category, &Category::name);
    const auto net = field(&Detail::price) * field(&Detail::quantity) * (1 - field(&Detail::discount));
    agrees(shown(tx, in_1997, category, sum(net)), R"(
        SELECT category_name, sum(net ORDER BY net)
        FROM orders JOIN order_details d USING (order_id) JOIN products USING (product_id)
        JOIN categories USING (category_id), LATERAL (SELECT d.unit_price::float8 * quantity * (1 - discount::float8)) n(net)
        WHERE order_date BETWEEN '1997-01-01' AND '1997-12-31' GROUP BY 1 ORDER BY 1)");

    agrees(shown(tx, in_1997, placed.month(), count(), sum(field(&Detail::quantity)), max(shipped - placed)), R"(
        SELECT to_char(order_date, 'YYYY-MM-01'), count(DISTINCT order_id), sum(quantity), max(shipped_date - order_date)
        FROM orders JOIN order_details USING (order_id) WHERE extract(year FROM order_date) = 1997
        GROUP BY 1 ORDER BY 1)");

    const auto days_late = shipped - field(&Order::required);
    agrees(shown(tx, Query<Order>{shipped > field(&Order::required)}.order_by(days_late.descending()),
                 field(&Order::id), field(&Order::customer, &Customer::name), days_late),
           R"(
        SELECT order_id, company_name, shipped_date - required_date FROM orders JOIN customers USING (customer_id)
        WHERE shipped_date > required_date ORDER BY 3 DESC, 1)");

    agrees(shown(tx, !referenced_by<Customer>(&Order::customer, in_1997), field(&Customer::name)), R"(
        SELECT company_name FROM customers c
        LEFT JOIN orders o ON o.customer_id = c.customer_id AND extract(year FROM order_date) = 1997
        WHERE order_id IS NULL ORDER BY c.customer_id)");

    const auto expected = field(&Product::in_stock) + field(&Product::on_order);
    agrees(shown(tx, expected <= field(&Product::reorder_level), field(&Product::name),
                 field(&Product::category, &Category::name), expected),
           R"(
        SELECT product_name, category_name, units_in_stock + units_on_order
        FROM products JOIN categories USING (category_id)
        WHERE units_in_stock + units_on_order <= reorder_level ORDER BY product_id)");

    tx = db.resume(tx.suspend(), "ada");
    CHECK_NOTHROW(tx.commit());
}

}  // namespace holdfast::testing::northwind
