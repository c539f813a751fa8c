#include "desk/desk.hpp"

#include <fmt/core.h>

namespace order_entry {
namespace {

using holdfast::field;
using holdfast::Registry;

/// The range that this reads is part of the transaction, so an order that appears in it meanwhile is a conflict.
Money committed_credit(Id customer, Id except_order = 0) {
    Money sum{"0.00"};
    for (const Order& order : Registry::current().select<Order>(field(&Order::customer_id) == customer &&
                                                                field(&Order::status) != Status::cancelled &&
                                                                field(&Order::id) != except_order)) {
        sum += total(order);
    }
    return sum;
}

void refuse_if(const std::optional<std::string>& reason) {
    if (reason) {
        Registry::current().validate();  // A refusal must not rest on stale data, or on this work's own double click.
        throw Refusal{*reason};
    }
}

/// Differences commute, so two orders for one product do not conflict.
void move_stock(const Order& before, const Order& after) {
    for (const auto& [product, units] : stock_movements(before, after)) {
        Registry::current().adjust(&Product::stock, product, units, {.at_least = 0});
    }
}

}  // namespace

void add_line(Order& order, const std::string& product, int quantity) {
    const auto* const found = Registry::current().find<Product>(product, holdfast::depends_on(&Product::price));
    if (found == nullptr) {
        throw Refusal{fmt::format("No product has the code \"{}\".", product)};
    }
    order.lines.push_back({.product = product, .quantity = quantity, .unit_price = found->price});
}

void reprice(Order& order, const holdfast::Clash& clash) {
    if (Line* const line = clash.table == products_table ? line_for(order, clash.key) : nullptr) {
        line->unit_price =
            Registry::current().read<Product>(line->product, holdfast::depends_on(&Product::price)).price;
    }
}

void confirm_order(const Database& db, Order& order) {
    BusinessTransaction& tx = Registry::current();
    tx.validate();

    // Shared, so that it keeps out only a clerk who edits the customer; short, in case this process dies.
    tx.lock<Customer>(order.customer_id, {.mode = holdfast::LockMode::shared, .lease = std::chrono::seconds{10}});
    const Customer& customer = tx.read<Customer>(order.customer_id);
    refuse_if(objection(order, customer, committed_credit(customer.id, order.id)));

    // An untracked copy will do: if the stored order is not the one that was edited, the commit conflicts.
    move_stock(db.find<Order>(order.id).value_or(Order{}), order);
    if (order.number == 0) {
        tx.assign_number(order, &Order::number, order_numbers);
    }
}

void cancel_order(Order& order) {
    const Order before = order;
    order.status = Status::cancelled;
    move_stock(before, order);
}

void check_customer(const Customer& customer) {
    refuse_if(objection(customer, committed_credit(customer.id)));
}

}  // namespace order_entry
