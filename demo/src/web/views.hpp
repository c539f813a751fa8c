#pragma once

#include "web/page.hpp"

#include <map>
#include <string>

namespace order_entry::web {

View customer_view(const Customer& customer);
View product_view(const Product& product);

/// Without its lines.
View order_summary(const Order& order, const std::string& customer_name);

/// With its lines. It reads names through `db`, untracked: showing a name must not make a draft depend on it.
View order_view(const Database& db, const Order& order);

/// The names of an order's products, by code. One that `products` lacks goes by its code.
std::map<std::string, std::string> product_names(const Order& order, const std::vector<Product>& products);

View line_view(const Line& line, const std::string& product_name);
View lock_view(const holdfast::Lock& lock);
View draft_view(const holdfast::Draft& draft);

}  // namespace order_entry::web
