#include "desk/desk.hpp"
#include "web/handlers.hpp"
#include "web/paging.hpp"
#include "web/views.hpp"

#include <charconv>

namespace order_entry::web {
namespace {

struct OrderRow {
    Id id{};
    std::int64_t number{};
    std::string customer{};
    Status status{};
    Money total{};
};

View order_row_view(const OrderRow& row) {
    return {{"order_id", std::to_string(row.id)},
            {"number", std::to_string(row.number)},
            {"customer", row.customer},
            {"status", holdfast::to_value(row.status).value()},
            {"total", row.total.str()}};
}

}  // namespace

Response list_orders(const Visit& visit) {
    using holdfast::field;
    const auto number = field(&Order::number);
    const auto customer = field(&Order::customer_id, &Customer::name);
    const auto total = holdfast::sum(field(&Line::quantity) * field(&Line::unit_price));
    const std::string wanted = visit.request.parameter("q");
    holdfast::Condition<Order> matches;
    if (!wanted.empty()) {
        std::int64_t wanted_number = 0;
        std::from_chars(wanted.data(), wanted.data() + wanted.size(), wanted_number);
        matches = number == wanted_number || customer.icontains(wanted) || field(&Order::note).icontains(wanted);
    }
    const auto newest_first = holdfast::Query<Order>{matches}.order_by(number.descending());
    const auto rows_of = [&](const holdfast::Query<Order>& query) {
        return visit.db.list<OrderRow>(query, field(&Order::id), number, customer, field(&Order::status), total);
    };
    return page(visit, "orders", "Orders", paged(visit, newest_first, &OrderRow::id, rows_of).view(order_row_view));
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
