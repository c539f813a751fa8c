#pragma once

#include <holdfast/orm/detail/scalars.hpp>

#include "scanner.hpp"

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

/// What times and intervals share: both count microseconds, and end in a fraction of a second.
namespace holdfast::detail::forms {

inline constexpr std::int64_t microseconds_per_second = 1'000'000;
inline constexpr std::int64_t microseconds_per_minute = 60 * microseconds_per_second;
inline constexpr std::int64_t microseconds_per_hour = 60 * microseconds_per_minute;
inline constexpr std::int64_t microseconds_per_day = 24 * microseconds_per_hour;

inline constexpr std::string_view beyond_cpp_range = "it is outside the range of the C++ type";

/// Adds `count * unit` to `total`, and fails the scan if that overflows.
void add_units(std::int64_t& total, std::int64_t count, std::int64_t unit, const Scanner& scanner);

/// Passes an optional point and fraction of a second, and returns it in microseconds.
std::int64_t read_fraction(Scanner& scanner);

/// Appends a number that is not negative, with leading zeros up to `width` digits.
void append_padded(std::string& text, std::int64_t number, std::size_t width);

/// Appends less than a second as a point and its digits without trailing zeros, or nothing for zero.
void append_fraction(std::string& text, std::int64_t microseconds);

/// Exact conversions, which throw a `ValueError` about `what` rather than round or overflow.
std::chrono::microseconds to_microseconds(std::int64_t count, const Ticks& ticks, std::string_view what);
std::int64_t to_ticks(std::chrono::microseconds time, const Ticks& ticks, std::string_view what);

}  // namespace holdfast::detail::forms
