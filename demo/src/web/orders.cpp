#include "desk/desk.hpp"
#include "web/handlers.hpp"
#include "web/paging.hpp"
#include "web/views.hpp"

#include <algorithm>
#include <charconv>

namespace order_entry::web {
namespace {

std::map<Id, std::string> customer_names(const Database& db, const std::vector<Order>& orders) {
    std::vector<Id> ids(orders.size());
    std::ranges::transform(orders, ids.begin(), &Order::customer_id);
    std::map<Id, std::string> names;
    for (const Customer& customer : db.select<Customer>(holdfast::field(&Customer::id).in(ids))) {
        names.emplace(customer.id, customer.name);
    }
    return names;
}

}  // namespace

Response list_orders(const Visit& visit) {
    using holdfast::field;
    const std::string wanted = visit.request.parameter("q");
    holdfast::Condition<Order> matches;
    if (!wanted.empty()) {
        std::int64_t number = 0;
        std::from_chars(wanted.data(), wanted.data() + wanted.size(), number);
        std::vector<Id> customers;
        for (const Customer& customer : visit.db.select<Customer>(field(&Customer::name).icontains(wanted))) {
            customers.push_back(customer.id);
        }
        matches = field(&Order::number) == number || field(&Order::customer_id).in(customers) ||
                  field(&Order::note).icontains(wanted);
    }
    const auto newest_first = holdfast::Query<Order>{matches}.order_by(field(&Order::number).descending());
    const Paged<Order> orders = paged(visit, newest_first, &Order::id);
    const auto names = customer_names(visit.db, orders.rows);
    return page(visit, "orders", "Orders",
                orders.view([&](const Order& order) { return order_summary(order, names.at(order.customer_id)); }));
}

Response show_order(const Visit& visit) {
    auto tx = visit.db.begin(visit.clerk);
    const Order& order = tx.read<Order>(visit.id);
    View view = order_view(visit.db, order);
    view.insert({{"etag", tx.etag(order).str()}, {"key", random_token()}});
    return page(visit, "order", "Order " + std::to_string(order.number), view);
}

Response submit_cancellation(const Visit& visit) {
    auto tx = visit.db.begin(visit.clerk, {.idempotency_key = visit.request.parameter("key")});
    const holdfast::Registry::Scope scope{tx};
    cancel_order(tx.edit<Order>(visit.id, holdfast::ETag{visit.request.parameter("etag")}));
    try {
        tx.commit();
    } catch (const holdfast::Conflict&) {
        return redirect(visit, "/orders/" + visit.id + "?notice=not_cancelled");
    }
    return redirect(visit, "/orders/" + visit.id + "?notice=cancelled");
}

}  // namespace order_entry::web
