#include "measuring.hpp"
#include "orders.hpp"

#include <pqxx/pqxx>

#include <memory>

namespace holdfast::bench {
namespace {

void edit_with_libpqxx(pqxx::connection& connection, std::int64_t id, int step) {
    pqxx::read_transaction load{connection};
    const pqxx::result head = load.exec_prepared("select_order", id);
    const pqxx::result lines = load.exec_prepared("select_lines", id);
    Order order{id, head[0][0].as<std::int64_t>(), head[0][1].as<std::string>()};
    const pqxx::result customer = load.exec_prepared("select_customer", order.customer_id);
    load.commit();
    order.lines.reserve(static_cast<std::size_t>(lines.size()));
    for (const auto& row : lines) {
        order.lines.push_back({row[0].as<std::int64_t>(), row[1].as<std::string>(), row[2].as<int>()});
    }
    const Customer buyer{order.customer_id, customer[0][0].as<std::string>(), customer[0][1].as<std::int64_t>()};

    const std::int64_t dropped = revise(order, buyer, step);

    pqxx::work store{connection};
    require(store.exec_prepared("check_buyer", buyer.id, customer[0][2].as<int>()).size() == 1 &&
                store.exec_prepared("update_order", id, head[0][2].as<int>(), order.note).affected_rows() == 1,
            "versions hold");
    store.exec_prepared("update_line", order.lines[0].id, order.lines[0].quantity);
    store.exec_prepared("update_line", order.lines[1].id, order.lines[1].quantity);
    store.exec_prepared("delete_line", dropped);
    Line& added = order.lines.back();
    added.id = store.exec_prepared("insert_line", id, added.item, added.quantity)[0][0].as<std::int64_t>();
    store.commit();
}

}  // namespace

Editor libpqxx_editor(const std::string& url) {
    const auto connection = std::make_shared<pqxx::connection>(url);
    connection->prepare("select_order", by_hand::select_order);
    connection->prepare("select_lines", by_hand::select_lines);
    connection->prepare("select_customer", "SELECT name, credit_limit, version FROM customers WHERE id = $1");
    connection->prepare("check_buyer", by_hand::check_buyer);
    connection->prepare("update_order", by_hand::update_order);
    connection->prepare("update_line", by_hand::update_line);
    connection->prepare("delete_line", by_hand::delete_line);
    connection->prepare("insert_line", by_hand::insert_line);
    return [connection](std::int64_t order, int step) { edit_with_libpqxx(*connection, order, step); };
}

}  // namespace holdfast::bench
