#include "forms.hpp"
#include "scanner.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <system_error>

namespace holdfast::detail {

namespace forms {
namespace {

/// `text` as `std::from_chars` wants it: with no spaces and no plus sign.
std::string_view bare_number(std::string_view text) {
    text = trimmed(text);
    return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

template <class Whole>
Whole parse_integer(std::string_view text, Whole lowest, Whole highest) {
    Whole value = 0;
    if (const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        error == std::errc{} && end == text.data() + text.size() && value >= lowest && value <= highest) {
        return value;  // as the server prints it
    }
    text = bare_number(text);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const std::string_view rest = text.substr(static_cast<std::size_t>(end - text.data()));
    const bool whole = rest.empty() || (rest.front() == '.' && all_zeros(rest.substr(1)));
    if (error != std::errc{} || !whole || value < lowest || value > highest) {
        cannot_read("an integer",
                    "it must be a whole number from " + std::to_string(lowest) + " to " + std::to_string(highest));
    }
    return value;
}

using FloatBuffer = std::array<char, 64>;

template <class Float, class... Format>
std::string_view write_float(FloatBuffer& buffer, Float value, Format... format) {
    return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, format...).ptr};
}

template <class Float>
std::string print_float(Float value) {
    if (std::isnan(value)) {
        return "NaN";
    }
    if (std::isinf(value)) {
        return value < 0 ? "-Infinity" : "Infinity";
    }
    // The server changes notation at the same sizes.
    constexpr auto smallest_fixed = static_cast<Float>(1e-4);
    constexpr auto smallest_scientific = static_cast<Float>(std::same_as<Float, float> ? 1e6 : 1e15);
    const Float size = std::abs(value);
    const bool fixed = size == 0 || (size >= smallest_fixed && size < smallest_scientific);
    FloatBuffer buffer{};
    return std::string{write_float(buffer, value, fixed ? std::chars_format::fixed : std::chars_format::scientific)};
}

/// The part of a finite number's text from its first non-zero digit to its last, the exponent aside.
std::string_view significant_part(std::string_view number) {
    const auto is_significant = [](char letter) { return letter >= '1' && letter <= '9'; };
    const char* end = std::find_if(number.data(), number.data() + number.size(),
                                   [](char letter) { return lower_case(letter) == 'e'; });
    const char* begin = std::find_if(number.data(), end, is_significant);
    while (end != begin && !is_significant(end[-1])) {
        --end;
    }
    return {begin, end};
}

bool same_digits(std::string_view left, std::string_view right) {
    for (; !left.empty() && !right.empty(); left.remove_prefix(1), right.remove_prefix(1)) {
        left.remove_prefix(left.front() == '.' ? 1 : 0);
        right.remove_prefix(right.front() == '.' ? 1 : 0);
        if (left.front() != right.front()) {
            return false;
        }
    }
    return left.empty() && right.empty();
}

/// Whether `value`, the nearest to `text`, prints with all the digits of `text` again.
template <class Float>
bool keeps_digits(Float value, std::string_view text) {
    constexpr std::size_t always_kept = std::numeric_limits<Float>::digits10;
    constexpr std::size_t most_compared = 40;
    if (!std::isfinite(value) || value == 0 || (text.size() <= always_kept && std::isnormal(value))) {
        return true;
    }
    const std::string_view digits = significant_part(text);
    const std::size_t count = digits.size() - (digits.find('.') == std::string_view::npos ? 0 : 1);
    FloatBuffer buffer{};
    const auto prints_them = [&](auto... precision) {
        return same_digits(digits,
                           significant_part(write_float(buffer, value, std::chars_format::scientific, precision...)));
    };
    return prints_them() || (count <= most_compared && prints_them(static_cast<int>(count) - 1));
}

template <class Float>
Float parse_float(std::string_view text, std::string_view what) {
    text = bare_number(text);
    Float value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc::invalid_argument || end != text.data() + text.size()) {
        cannot_read(what, "write a number such as -12.5 or 1.2e3");
    }
    if (error != std::errc{} || !keeps_digits(value, text)) {
        cannot_read(what, "the number is beyond the type's range or precision. Round it, or use Decimal");
    }
    return value;
}

}  // namespace

std::string print(float value) {
    return print_float(value);
}

std::string print(double value) {
    return print_float(value);
}

void parse(std::string_view text, float& value) {
    value = parse_float<float>(text, "a float");
}

void parse(std::string_view text, double& value) {
    value = parse_float<double>(text, "a double");
}

}  // namespace forms

std::int64_t decode_signed(std::string_view text, std::int64_t lowest, std::int64_t highest) {
    return forms::parse_integer(text, lowest, highest);
}

std::uint64_t decode_unsigned(std::string_view text, std::uint64_t highest) {
    return forms::parse_integer<std::uint64_t>(text, 0, highest);
}

}  // namespace holdfast::detail
