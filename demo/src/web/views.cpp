#include "web/views.hpp"

#include "domain/rules.hpp"
#include "web/explanations.hpp"

#include <algorithm>

namespace order_entry::web {

View customer_view(const Customer& customer) {
    return {{"id", std::to_string(customer.id)},
            {"name", customer.name},
            {"city", customer.city},
            {"credit_limit", customer.credit_limit.str()}};
}

View product_view(const Product& product) {
    return {{"code", product.code},
            {"name", product.name},
            {"price", product.price.str()},
            {"stock", std::to_string(product.stock)}};
}

View order_summary(const Order& order, const std::string& customer_name) {
    return {{"order_id", std::to_string(order.id)},
            {"number", std::to_string(order.number)},
            {"customer_id", std::to_string(order.customer_id)},
            {"customer", customer_name},
            {"status", holdfast::to_value(order.status).value()},
            {"cancelled", order.status == Status::cancelled},
            {"note", if_any(order.note)},
            {"total", total(order).str()}};
}

View order_view(const Database& db, const Order& order) {
    std::vector<std::string> codes(order.lines.size());
    std::ranges::transform(order.lines, codes.begin(), &Line::product);
    const auto names = product_names(order, db.select<Product>(holdfast::field(&Product::code).in(codes)));
    View view = order_summary(order, db.read<Customer>(order.customer_id).name);
    view.emplace("lines", each(order.lines, [&](const Line& line) { return line_view(line, names.at(line.product)); }));
    return view;
}

std::map<std::string, std::string> product_names(const Order& order, const std::vector<Product>& products) {
    std::map<std::string, std::string> names;
    for (const Line& line : order.lines) {
        names[line.product] = line.product;
    }
    for (const Product& product : products) {
        names[product.code] = product.name;
    }
    return names;
}

View line_view(const Line& line, const std::string& product_name) {
    return {{"product", product_name},
            {"quantity", std::to_string(line.quantity)},
            {"unit_price", line.unit_price.str()},
            {"amount", amount(line).str()}};
}

View lock_view(const holdfast::Lock& lock) {
    return {{"resource", lock.resource},
            {"mode", lock.mode == holdfast::LockMode::shared ? "shared" : "exclusive"},
            {"owner", lock.owner},
            {"holder", lock.user},
            {"until", time_text(lock.expires_at)}};
}

View draft_view(const holdfast::Draft& draft) {
    return {{"id", draft.id}, {"title", draft.title}, {"user", draft.user}, {"saved", time_text(draft.suspended_at)}};
}

}  // namespace order_entry::web
