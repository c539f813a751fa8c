#pragma once

// New-Order and Payment, derived from TPC-C. Clause numbers are those of its specification.

#include <holdfast/orm/decimal.hpp>

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace holdfast::bench::tpcc {

constexpr int warehouses = 4;
constexpr int districts = 10;  ///< Of each warehouse.
constexpr int terminals = 8;

/// How many rows the tables start with, and how often the rare cases come up.
struct Scale {
    int items;
    int customers;     ///< Of each district. They have a third as many last names.
    int orders;        ///< Of each district.
    int rare_percent;  ///< Of the lines that another warehouse supplies, and of the orders that are rolled back.
};

struct OrderedItem {
    int item;
    int supplier;  ///< A warehouse.
    int quantity;
};

struct NewOrder {
    int warehouse;
    int district;
    int customer;
    std::vector<OrderedItem> items{};
};

struct Payment {
    int warehouse;
    int district;
    int customer_warehouse;
    int customer_district;
    Decimal amount;
    int customer = 0;
    std::string last_name{};  ///< If set, it picks the customer.
};

using Input = std::variant<NewOrder, Payment>;

/// What a terminal enters in one turn, in the specification's mix. The same arguments give the same inputs.
std::vector<Input> inputs_of(const Scale& scale, int terminal, int turn, int count);

/// A last name is one of these for each of three digits.
constexpr std::array syllables{"BAR", "OUGHT", "ABLE", "PRI", "PRES", "ESE", "ANTI", "CALLY", "ATION", "EING"};

/// Of what New-Order shows, the part that does not depend on the order of commits.
struct Confirmation {
    Decimal total{};
    int brands = 0;  ///< Lines whose item and stock are both marked as original.

    bool operator==(const Confirmation&) const = default;

    void add_line(const Decimal& amount, bool brand) {
        total += amount;
        brands += brand ? 1 : 0;
    }

    /// After the last line.
    void apply(const Decimal& discount, const Decimal& warehouse_tax, const Decimal& district_tax) {
        total *= (1 - discount) * (1 + warehouse_tax + district_tax);
    }
};

/// Of the customers with one last name, sorted by first name, the place of the one who pays.
constexpr std::size_t middle_of(std::size_t count) {
    return (count - 1) / 2;
}

}  // namespace holdfast::bench::tpcc
