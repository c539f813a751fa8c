#pragma once

#include <optional>
#include <string>
#include <string_view>

// A migration's id is its version in one spelling (`1.2` for `01_2.0`) or, if it is repeatable, its description.
namespace holdfast::detail {

/// Empty unless `version` is numbers joined by `.` or `_`.
std::optional<std::string> version_id(std::string_view version);

std::string repeatable_id(std::string_view description);

bool is_repeatable(std::string_view id);

/// The version as users see it: empty for a repeatable migration.
std::string version_of(std::string_view id);

/// Versions by number, and after them the repeatable migrations by description.
struct IdOrder {
    bool operator()(std::string_view left, std::string_view right) const;
};

}  // namespace holdfast::detail
