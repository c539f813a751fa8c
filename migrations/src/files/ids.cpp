#include "files/ids.hpp"

#include "files/text.hpp"

#include <algorithm>

namespace holdfast::detail {

std::optional<std::string> version_id(std::string_view version) {
    if (version.empty() || !is_digit(version.back())) {
        return std::nullopt;
    }
    std::string id;
    while (!version.empty()) {
        const std::string_view part = take_until(version, "._");
        if (part.empty() || !std::ranges::all_of(part, is_digit)) {
            return std::nullopt;
        }
        id += id.empty() ? "" : ".";
        id += part.substr(std::min(part.find_first_not_of('0'), part.size() - 1));
    }
    while (id.ends_with(".0")) {
        id.resize(id.size() - 2);
    }
    return id;
}

std::string repeatable_id(std::string_view description) {
    std::string id = "R " + std::string{description};
    std::ranges::replace(id, '_', ' ');
    return id;
}

bool is_repeatable(std::string_view id) {
    return id.starts_with('R');
}

std::string version_of(std::string_view id) {
    return std::string{is_repeatable(id) ? "" : id};
}

bool IdOrder::operator()(std::string_view left, std::string_view right) const {
    if (is_repeatable(left) || is_repeatable(right)) {
        return left < right;
    }
    while (!left.empty() || !right.empty()) {
        const std::string_view left_part = take_until(left, ".");
        const std::string_view right_part = take_until(right, ".");
        if (left_part != right_part) {
            return std::pair{left_part.size(), left_part} < std::pair{right_part.size(), right_part};
        }
    }
    return false;
}

}  // namespace holdfast::detail
