#pragma once

// Which fields go together, and the types of what is worked out from them.

#include <holdfast/mappers/detail/expression.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace holdfast {

template <class T, class M>
class Field;

namespace detail {

template <class V>
inline constexpr bool is_field = false;
template <class T, class M>
inline constexpr bool is_field<Field<T, M>> = true;

template <class M>
struct Unwrapped {
    using Type = M;
};
template <class M>
struct Unwrapped<std::optional<M>> {
    using Type = M;
};

/// `M` without its `std::optional`.
template <class M>
using Plain = typename Unwrapped<M>::Type;

/// The entity of a count or a sum, which fits any query.
struct AnyEntity {};

template <class Owner, class T>
inline constexpr bool applies_to = std::is_base_of_v<Owner, T> || std::is_same_v<Owner, AnyEntity>;

template <class Left, class Right>
struct MoreDerived {
    static_assert(applies_to<Left, Right> || applies_to<Right, Left>,
                  "these conditions are on different entities; use holdfast::any for a condition on children");
    using Type = std::conditional_t<applies_to<Left, Right>, Right, Left>;
};

template <class M, Family... Families>
inline constexpr bool is_of = !value_type<M>().array && ((value_type<M>().family == Families) || ...);

template <class M>
inline constexpr bool is_whole = is_of<M, Family::int16, Family::int32, Family::int64>;
template <class M>
inline constexpr bool is_inexact = is_of<M, Family::float32, Family::float64>;
template <class M>
inline constexpr bool is_number = is_whole<M> || is_inexact<M> || is_of<M, Family::decimal>;

/// The type of a sum, a difference or a product of two numbers.
template <class M, class N>
using Number = std::conditional_t<is_inexact<M> || is_inexact<N>, double,
                                  std::conditional_t<is_whole<M> && is_whole<N>, std::int64_t, Decimal>>;

template <class M>
using Sum = std::conditional_t<Integer<Plain<M>>, std::int64_t, Plain<M>>;

/// `value` as something to compare a member of type `M` with.
template <class M, class V>
Value operand(const V& value) {
    using Wanted = Plain<M>;
    if constexpr (std::is_same_v<V, std::nullopt_t>) {
        return std::nullopt;
    } else if constexpr (is_optional<V>) {
        return value ? operand<M>(*value) : std::nullopt;
    } else if constexpr ((Integer<V> && (Integer<Wanted> || std::floating_point<Wanted>)) ||
                         (std::is_same_v<Wanted, std::string> && std::is_convertible_v<const V&, std::string_view>)) {
        return to_value(value);
    } else {
        constexpr bool fits = std::is_arithmetic_v<Wanted>
                                  ? std::is_same_v<V, Wanted> || (std::floating_point<V> && std::floating_point<Wanted>)
                                  : std::is_convertible_v<const V&, Wanted>;
        static_assert(fits, "this field cannot be compared with a value of that type");
        if constexpr (fits) {
            return to_value(static_cast<Wanted>(value));
        } else {
            return std::nullopt;
        }
    }
}

}  // namespace detail
}  // namespace holdfast
