#include "web/form.hpp"

#include "domain/rules.hpp"

#include <fmt/core.h>

#include <charconv>

namespace order_entry::web {

std::string Form::text(const std::string& name, std::size_t longest) {
    std::string typed = request_.parameter(name);
    if (!is_one_line(typed, longest)) {
        reject(name, fmt::format("Use one line of at most {} characters.", longest));
        return "";
    }
    return typed;
}

std::string Form::required_text(const std::string& name, std::size_t longest) {
    if (request_.parameter(name).empty()) {
        reject(name, "Fill this in.");
    }
    return text(name, longest);
}

int Form::whole_number(const std::string& name, int least, int most) {
    const std::string typed = request_.parameter(name);
    int number = 0;
    const auto [end, error] = std::from_chars(typed.data(), typed.data() + typed.size(), number);
    if (error != std::errc{} || end != typed.data() + typed.size() || number < least || number > most) {
        reject(name, fmt::format("Enter a whole number from {} to {}.", least, most));
        return 0;
    }
    return number;
}

Money Form::money(const std::string& name) {
    const auto refuse = [&] {
        reject(name, "Enter an amount from 0 to 999999999.99, such as 1250.50.");
        return Money{};
    };
    try {
        const Money typed{request_.parameter(name)};
        return typed >= 0 && typed < 1'000'000'000 && typed == typed.round(2) ? typed.round(2) : refuse();
    } catch (const holdfast::ValueError&) {
        return refuse();
    }
}

View Form::field(const std::string& name, const std::string& label, const std::string& stored) const {
    const auto error = errors_.find(name);
    return {{"name", name},
            {"label", label},
            {"value", has(name) ? request_.parameter(name) : stored},
            {"error", if_any(error == errors_.end() ? "" : error->second)}};
}

}  // namespace order_entry::web
