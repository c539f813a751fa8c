#include "domain/rules.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace order_entry {

bool is_one_line(const std::string& text, std::size_t longest) {
    const auto characters = std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
    return static_cast<std::size_t>(characters) <= longest &&
           std::ranges::none_of(text, [](unsigned char byte) { return byte < ' '; });
}

Money amount(const Line& line) {
    return line.unit_price * line.quantity;
}

Money total(const Order& order) {
    Money sum{"0.00"};
    for (const Line& line : order.lines) {
        sum += amount(line);
    }
    return sum;
}

Line* line_for(Order& order, const std::string& product) {
    const auto found = std::ranges::find(order.lines, product, &Line::product);
    return found == order.lines.end() ? nullptr : &*found;
}

std::optional<std::string> objection(const Order& order, const Customer& customer, const Money& committed) {
    if (order.status == Status::cancelled) {
        return fmt::format("Order {} has been cancelled, so it cannot be changed. Enter a new order.", order.number);
    }
    if (order.lines.empty()) {
        return "An order needs at least one line. Add a product.";
    }
    if (committed + total(order) > customer.credit_limit) {
        return fmt::format("This order comes to {}, but {} has only {} of credit left. Order less, or raise the limit.",
                           total(order).str(), customer.name, (customer.credit_limit - committed).str());
    }
    return std::nullopt;
}

std::optional<std::string> objection(const Customer& customer, const Money& committed) {
    if (customer.credit_limit < committed) {
        return fmt::format("This customer's orders already come to {}. The limit cannot be lower.", committed.str());
    }
    return std::nullopt;
}

std::map<std::string, int> stock_movements(const Order& before, const Order& after) {
    std::map<std::string, int> movements;
    const auto count = [&](const Order& order, int sign) {
        for (const Line& line : order.lines) {
            movements[line.product] += order.status == Status::cancelled ? 0 : sign * line.quantity;
        }
    };
    count(before, +1);
    count(after, -1);
    std::erase_if(movements, [](const auto& movement) { return movement.second == 0; });
    return movements;
}

}  // namespace order_entry
