#pragma once

#include <compare>
#include <concepts>
#include <string>
#include <string_view>

namespace holdfast {

/// An exact decimal number of any precision: PostgreSQL's `numeric`. It keeps its scale, so 1.50 prints as 1.50.
class Decimal {
public:
    Decimal() = default;

    template <std::integral Whole>
    Decimal(Whole whole) : text_{std::to_string(whole)} {}

    /// Throws `ValueError` unless `text` is a number.
    explicit Decimal(std::string_view text);

    const std::string& str() const noexcept { return text_; }

    friend Decimal operator+(const Decimal& left, const Decimal& right);
    friend bool operator==(const Decimal& left, const Decimal& right);
    friend std::weak_ordering operator<=>(const Decimal& left, const Decimal& right);

private:
    std::string text_ = "0";
};

}  // namespace holdfast
