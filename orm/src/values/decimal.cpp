#include <holdfast/orm/decimal.hpp>
#include <holdfast/orm/detail/scalars.hpp>

#include "decimal_limits.hpp"
#include "scanner.hpp"

#include <algorithm>
#include <ostream>

namespace holdfast {

namespace {

using detail::forms::all_zeros;
using detail::forms::require_numeric_size;
using detail::forms::Scanner;
using detail::forms::without_leading_zeros;

std::int64_t read_exponent(Scanner& scanner) {
    constexpr std::int64_t beyond_every_limit = 1'000'000'000'000;
    const bool negative = scanner.negative();
    const std::string_view digits = scanner.digits();
    scanner.require(!digits.empty());
    std::int64_t exponent = 0;
    for (const char digit : digits) {
        exponent = std::min(exponent * 10 + (digit - '0'), beyond_every_limit);
    }
    return negative ? -exponent : exponent;
}

/// The number `digits` times ten to the power `-scale`, as the server prints it.
std::string place_point(bool negative, std::string_view digits, std::int64_t scale) {
    digits = without_leading_zeros(digits);
    require_numeric_size(digits.empty() ? 0 : std::ssize(digits) - scale, scale);
    std::string text = negative && !digits.empty() ? "-" : "";
    if (scale <= 0) {
        return digits.empty() ? "0" : text.append(digits).append(static_cast<std::size_t>(-scale), '0');
    }
    const auto places = static_cast<std::size_t>(scale);
    text.append(std::max(places + 1, digits.size()) - digits.size(), '0').append(digits);
    text.insert(text.size() - places, 1, '.');
    return text;
}

std::string canonical_decimal(std::string_view text) {
    Scanner scanner{text, "a decimal number", "write it as -12.50 or 1.2e3, with no separator between thousands"};
    const std::string_view written = scanner.rest();
    const bool negative = scanner.negative();
    const std::string_view whole = scanner.digits();
    const bool has_point = scanner.take('.');
    const std::string_view fraction = scanner.digits();
    if (whole.empty() && fraction.empty()) {
        if (detail::forms::spells(written, "nan")) {
            return "NaN";
        }
        scanner.require(!has_point && (scanner.take_last("infinity") || scanner.take_last("inf")));
        return negative ? "-Infinity" : "Infinity";
    }
    const bool plain_start =
        !written.starts_with('+') && (whole.size() == 1 || (!whole.empty() && whole.front() != '0'));
    const bool negative_zero = negative && all_zeros(whole) && all_zeros(fraction);
    if (scanner.done() && plain_start && has_point != fraction.empty() && !negative_zero) {
        require_numeric_size(std::ssize(whole), std::ssize(fraction));
        return std::string{written};  // all that the server sends takes this way
    }
    const std::int64_t exponent = scanner.take('e') ? read_exponent(scanner) : 0;
    scanner.require(scanner.done());
    return place_point(negative, std::string{whole}.append(fraction), std::ssize(fraction) - exponent);
}

/// The one text that all equal numbers share.
std::string_view without_scale(std::string_view text) {
    if (text.find('.') != std::string_view::npos) {
        text = text.substr(0, text.find_last_not_of('0') + 1);
        text.remove_suffix(text.ends_with('.') ? 1 : 0);
    }
    return text;
}

/// The kinds of number, in PostgreSQL's order.
enum class DecimalKind { minus_infinity, negative, zero_or_positive, infinity, not_a_number };

DecimalKind kind_of(const Decimal& number) {
    const bool negative = number.str().starts_with('-');
    if (number.is_finite()) {
        return negative ? DecimalKind::negative : DecimalKind::zero_or_positive;
    }
    if (number.str() == "NaN") {
        return DecimalKind::not_a_number;
    }
    return negative ? DecimalKind::minus_infinity : DecimalKind::infinity;
}

/// Orders two numbers of one kind by their distance from zero.
std::weak_ordering compare_sizes(std::string_view left, std::string_view right) {
    const auto whole_length = [](std::string_view text) { return std::min(text.find('.'), text.size()); };
    const std::weak_ordering by_length = whole_length(left) <=> whole_length(right);
    return std::is_neq(by_length) ? by_length : without_scale(left) <=> without_scale(right);
}

}  // namespace

Decimal::Decimal(std::string_view text) : text_{canonical_decimal(text)} {}

int Decimal::scale() const noexcept {
    const std::size_t point = text_.find('.');
    return point == std::string::npos ? 0 : static_cast<int>(text_.size() - point - 1);
}

bool Decimal::is_finite() const noexcept {
    return !text_.empty() && detail::forms::is_digit(text_.back());
}

std::int64_t Decimal::to_int64() const {
    return detail::ScalarForm<std::int64_t>::decode(text_);
}

Decimal Decimal::operator-() const {
    if (text_ == "NaN" || without_scale(text_) == "0") {
        return *this;
    }
    return Decimal{text_.starts_with('-') ? text_.substr(1) : '-' + text_};
}

bool operator==(const Decimal& left, const Decimal& right) noexcept {
    return without_scale(left.text_) == without_scale(right.text_);
}

std::weak_ordering operator<=>(const Decimal& left, const Decimal& right) noexcept {
    const DecimalKind kind = kind_of(left);
    if (kind != kind_of(right)) {
        return kind <=> kind_of(right);
    }
    const Decimal& first = kind == DecimalKind::negative ? right : left;
    const Decimal& second = kind == DecimalKind::negative ? left : right;
    return compare_sizes(first.text_, second.text_);
}

std::ostream& operator<<(std::ostream& stream, const Decimal& number) {
    return stream << number.text_;
}

}  // namespace holdfast

std::size_t std::hash<holdfast::Decimal>::operator()(const holdfast::Decimal& number) const noexcept {
    return std::hash<std::string_view>{}(holdfast::without_scale(number.str()));
}
