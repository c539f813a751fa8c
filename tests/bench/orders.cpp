#include "orders.hpp"

#include "measuring.hpp"

#include <fmt/core.h>

namespace holdfast::bench {

Model order_model(const MoreMapping& more) {
    Model model;
    auto customers = model.entity<Customer>("customers");
    customers.key(&Customer::id, "id")
        .column(&Customer::name, "name")
        .column(&Customer::credit_limit, "credit_limit")
        .version("version");
    auto orders = model.entity<Order>("orders");
    orders.key(&Order::id, "id")
        .column(&Order::customer_id, "customer_id")
        .column(&Order::note, "note")
        .version("version")
        .reference<Customer>(&Order::customer_id)
        .children(&Order::lines, "order_lines", "order_id", [](auto& line) {
            line.key(&Line::id, "id").column(&Line::item, "item").column(&Line::quantity, "quantity");
        });
    if (more) {
        more(customers, orders);
    }
    return model;
}

std::string order_tables(int orders, int lines_each) {
    return fmt::format(R"sql(
        CREATE TABLE customers (id bigserial PRIMARY KEY, name text NOT NULL, credit_limit bigint NOT NULL,
                                version integer NOT NULL DEFAULT 1);
        CREATE TABLE orders (id bigserial PRIMARY KEY, customer_id bigint NOT NULL, note text NOT NULL,
                             version integer NOT NULL DEFAULT 1);
        CREATE TABLE order_lines (id bigserial PRIMARY KEY, order_id bigint NOT NULL, item text NOT NULL,
                                  quantity integer NOT NULL);
        INSERT INTO customers (name, credit_limit) SELECT 'customer ' || n, 5000 FROM generate_series(1, 1000) n;
        INSERT INTO orders (customer_id, note) SELECT n % 1000 + 1, 'new' FROM generate_series(1, {0}) n;
        INSERT INTO order_lines (order_id, item, quantity)
            SELECT n / {1} + 1, 'item ' || n % 97, n % 7 + 1 FROM generate_series(0, {0} * {1} - 1) n;
        ALTER TABLE orders ADD FOREIGN KEY (customer_id) REFERENCES customers;
        ALTER TABLE order_lines ADD FOREIGN KEY (order_id) REFERENCES orders;
        CREATE INDEX ON order_lines (order_id);
        ANALYZE customers, orders, order_lines)sql",
                       orders, lines_each);
}

std::int64_t revise(Order& order, const Customer& buyer, int step) {
    require(order.lines.size() == 10, "an order has ten lines");
    order.note = "edit " + std::to_string(step) + " for " + buyer.name;
    order.lines[0].quantity += 1;
    order.lines[1].quantity += 2;
    const std::int64_t dropped = order.lines[2].id;
    order.lines.erase(order.lines.begin() + 2);
    order.lines.push_back({.item = "anchor", .quantity = step % 9 + 1});
    return dropped;
}

void revise(BusinessTransaction& tx, std::int64_t order, int step) {
    Order& edited = tx.edit<Order>(order, with(&Order::customer_id));
    revise(edited, tx.read<Customer>(edited.customer_id), step);
}

std::string order_digest(testing::PlainConnection& database) {
    return database.value(
        "SELECT md5(string_agg(ROW(o.id, o.customer_id, o.note, o.version, l.item, l.quantity)::text, '' ORDER BY "
        "o.id, l.item, l.quantity)) "
        "FROM orders o LEFT JOIN order_lines l ON l.order_id = o.id");
}

}  // namespace holdfast::bench
