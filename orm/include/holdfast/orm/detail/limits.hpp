#pragma once

#include <algorithm>
#include <chrono>
#include <limits>
#include <string_view>

namespace holdfast::detail {

/// As good as for ever, and safe to add to any clock.
inline constexpr std::chrono::years longest_duration{50};

/// The most that the server takes for a timeout.
inline constexpr std::chrono::milliseconds longest_timeout{std::numeric_limits<int>::max()};

/// An option's duration, brought between nothing and `longest`.
template <class Duration, class Longest = std::chrono::years>
constexpr Duration bounded(Duration given, Longest longest = longest_duration) {
    return std::clamp(given, Duration::zero(), std::chrono::floor<Duration>(longest));
}

/// Throws `UsageError` if `name` is too long for an index of Holdfast's own tables. `what` is "a user", say.
void require_short_name(std::string_view what, std::string_view name);

}  // namespace holdfast::detail
