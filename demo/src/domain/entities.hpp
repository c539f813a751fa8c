#pragma once

#include <holdfast/orm/decimal.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace order_entry {

using Id = std::int64_t;
using Money = holdfast::Decimal;

struct Customer {
    Id id{};
    std::string name{};
    std::string city{};
    Money credit_limit{};
};

struct Product {
    std::string code{};
    std::string name{};
    Money price{};
    int stock{};
};

/// An order has at most one line for each product.
struct Line {
    std::string product{};
    int quantity{};
    Money unit_price{};  ///< The product's price when the line was added.
};

enum class Status { confirmed, cancelled };

struct Order {
    Id id{};
    std::int64_t number{};  ///< 0 until it is confirmed.
    Id customer_id{};
    Status status = Status::confirmed;
    std::string note{};
    std::vector<Line> lines{};
    std::string request{};  ///< The JSON that placed it, if it came through the API.
};

}  // namespace order_entry
