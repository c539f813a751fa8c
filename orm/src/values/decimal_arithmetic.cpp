#include <holdfast/orm/decimal.hpp>

#include "decimal_limits.hpp"
#include "scanner.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include <algorithm>
#include <string>

namespace holdfast {

namespace {

using BigInteger =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

/// The digits of a finite `number` without their point, followed by `zeros` zeros.
BigInteger coefficient(const Decimal& number, int zeros = 0) {
    std::string digits = number.str();
    std::erase_if(digits, [](char letter) { return !detail::forms::is_digit(letter); });
    digits.append(static_cast<std::size_t>(zeros), '0');
    // Boost would read a leading zero as the mark of an octal number.
    const BigInteger size{std::string{detail::forms::without_leading_zeros(digits)}};
    return number.str().starts_with('-') ? -size : size;
}

Decimal with_scale(const BigInteger& digits, int scale) {
    return Decimal{digits.str() + 'e' + std::to_string(-scale)};
}

/// Whether a `quotient` that was cut towards zero must move one step away from it.
bool rounds_away(Rounding rounding, bool negative, const BigInteger& quotient, int remainder_against_half) {
    switch (rounding) {
        case Rounding::half_up:
            return remainder_against_half >= 0;
        case Rounding::half_even:
            return remainder_against_half > 0 || (remainder_against_half == 0 && quotient % 2 != 0);
        case Rounding::down:
            return false;
        case Rounding::up:
            return true;
        case Rounding::floor:
            return negative;
        case Rounding::ceiling:
            return !negative;
    }
    throw UsageError{"Cannot round a decimal number: the rounding mode is none of holdfast::Rounding's."};
}

BigInteger rounded_quotient(const BigInteger& dividend, const BigInteger& divisor, Rounding rounding) {
    BigInteger quotient;
    BigInteger remainder;
    divide_qr(dividend, divisor, quotient, remainder);
    const bool negative = dividend.sign() != divisor.sign();
    if (remainder != 0 && rounds_away(rounding, negative, quotient, abs(remainder * 2).compare(abs(divisor)))) {
        quotient += negative ? -1 : 1;
    }
    return quotient;
}

bool is_nan(const Decimal& number) {
    return number.str() == "NaN";
}

Decimal infinite_product(const Decimal& left, const Decimal& right) {
    if (is_nan(left) || is_nan(right) || left == 0 || right == 0) {
        return Decimal{"NaN"};
    }
    return Decimal{(left < 0) == (right < 0) ? "Infinity" : "-Infinity"};
}

}  // namespace

Decimal operator+(const Decimal& left, const Decimal& right) {
    if (left.is_finite() != right.is_finite()) {
        return left.is_finite() ? right : left;
    }
    if (!left.is_finite()) {
        return left == right ? left : Decimal{"NaN"};
    }
    const int scale = std::max(left.scale(), right.scale());
    return with_scale(coefficient(left, scale - left.scale()) + coefficient(right, scale - right.scale()), scale);
}

Decimal operator*(const Decimal& left, const Decimal& right) {
    if (!left.is_finite() || !right.is_finite()) {
        return infinite_product(left, right);
    }
    return with_scale(coefficient(left) * coefficient(right), left.scale() + right.scale());
}

Decimal Decimal::round(int scale, Rounding rounding) const {
    return divide(1, scale, rounding);
}

Decimal Decimal::divide(const Decimal& divisor, int scale, Rounding rounding) const {
    detail::forms::require_numeric_size(-std::int64_t{scale}, scale);
    if (is_nan(*this) || is_nan(divisor) || (!is_finite() && !divisor.is_finite())) {
        return Decimal{"NaN"};
    }
    if (divisor == 0) {
        throw ValueError{"Cannot divide a decimal number: the divisor is zero."};
    }
    if (!is_finite()) {
        return infinite_product(*this, divisor);
    }
    if (!divisor.is_finite()) {
        return with_scale(0, scale);
    }
    const int shift = scale + divisor.scale() - this->scale();
    return with_scale(
        rounded_quotient(coefficient(*this, std::max(shift, 0)), coefficient(divisor, std::max(-shift, 0)), rounding),
        scale);
}

}  // namespace holdfast
