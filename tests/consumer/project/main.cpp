// The interface that every release must keep, used from outside the project.

#include <holdfast/holdfast.hpp>

#include <iostream>

struct Customer {
    std::int64_t id{};
    std::string name{};
    holdfast::Decimal credit_limit{};
};
struct Line {
    std::int64_t id{};
    std::string item{};
    int quantity{};
};
struct Order {
    std::int64_t id{};
    std::int64_t customer_id{};
    std::optional<std::string> note{};
    std::vector<Line> lines{};
};

int main(int /*count*/, char** arguments) {
    const std::string url = arguments[1];

    holdfast::Model model;
    model.entity<Customer>("customers")
        .key(&Customer::id, "id")
        .column(&Customer::name, "name")
        .column(&Customer::credit_limit, "credit_limit")
        .version("version")
        .locking(holdfast::Locking::exclusive_write);
    model.entity<Order>("orders")
        .key(&Order::id, "id")
        .column(&Order::customer_id, "customer_id")
        .column(&Order::note, "note")
        .version("version")
        .children(&Order::lines, "order_lines", "order_id", [](auto& line) {
            line.key(&Line::id, "id").column(&Line::item, "item").column(&Line::quantity, "quantity");
        });

    holdfast::Database db{url, model};

    auto tx = db.begin("martin");
    Order& order = tx.edit<Order>(42);
    const Customer& buyer = tx.read<Customer>(order.customer_id);
    auto others = tx.select<Order>(holdfast::field(&Order::customer_id) == buyer.id);
    order.lines.push_back({.item = "anchor", .quantity = 3});
    std::string draft = tx.suspend();

    auto later = db.resume(draft, "martin");
    Order& extra = later.add(Order{.customer_id = 7});
    later.remove<Order>(41);
    try {
        later.commit();
    } catch (const holdfast::Conflict& conflict) {
        std::cout << conflict.what();
    }

    std::cout << others.size() << " orders before; added " << extra.id << '\n';
}
