#include "microseconds.hpp"

namespace holdfast::detail::forms {

namespace {
constexpr std::size_t fraction_digits = 6;
}

void add_units(std::int64_t& total, std::int64_t count, std::int64_t unit, const Scanner& scanner) {
    std::int64_t product = 0;
    if (__builtin_mul_overflow(count, unit, &product) || __builtin_add_overflow(total, product, &total)) {
        scanner.fail(beyond_cpp_range);
    }
}

std::int64_t read_fraction(Scanner& scanner) {
    if (!scanner.take('.')) {
        return 0;
    }
    const std::string_view digits = scanner.digits();
    scanner.require(!digits.empty());
    if (digits.size() > fraction_digits && !all_zeros(digits.substr(fraction_digits))) {
        scanner.fail("PostgreSQL counts whole microseconds. Write at most six digits after the point");
    }
    std::int64_t microseconds = 0;
    for (std::size_t place = 0; place < fraction_digits; ++place) {
        microseconds = microseconds * 10 + (place < digits.size() ? digits[place] - '0' : 0);
    }
    return microseconds;
}

void append_padded(std::string& text, std::int64_t number, std::size_t width) {
    const std::string digits = std::to_string(number);
    text.append(width - std::min(width, digits.size()), '0').append(digits);
}

void append_fraction(std::string& text, std::int64_t microseconds) {
    if (microseconds != 0) {
        text += '.';
        append_padded(text, microseconds, fraction_digits);
        text.erase(text.find_last_not_of('0') + 1);
    }
}

std::chrono::microseconds to_microseconds(std::int64_t count, const Ticks& ticks, std::string_view what) {
    if (count % ticks.denominator != 0) {
        cannot_store(
            what,
            "PostgreSQL counts whole microseconds. Pass it through std::chrono::floor<std::chrono::microseconds>");
    }
    std::int64_t microseconds = 0;
    if (__builtin_mul_overflow(count / ticks.denominator, ticks.numerator, &microseconds)) {
        cannot_store(what, "it does not fit a 64-bit count of microseconds, about 292,000 years");
    }
    return std::chrono::microseconds{microseconds};
}

std::int64_t to_ticks(std::chrono::microseconds time, const Ticks& ticks, std::string_view what) {
    if (time.count() % ticks.numerator != 0) {
        cannot_read(what, "it is more precise than the C++ type. Use one that counts microseconds");
    }
    std::int64_t count = 0;
    if (__builtin_mul_overflow(time.count() / ticks.numerator, ticks.denominator, &count) || count < ticks.lowest ||
        count > ticks.highest) {
        cannot_read(what, beyond_cpp_range);
    }
    return count;
}

}  // namespace holdfast::detail::forms
