#pragma once

#include <holdfast/mappers/detail/query_description.hpp>

#include <concepts>
#include <initializer_list>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace holdfast {

/// Something that is true or false of a `T`, never unknown: `!c` holds exactly where `c` does not, NULLs included.
/// The default is true of all.
template <class T>
struct Condition {
    detail::Formula formula{};
};

/// An order to sort `T`s in. NULL counts as the greatest value.
template <class T>
struct Sorting {
    detail::Ordering ordering;
};

namespace detail {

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

template <class Left, class Right>
struct MoreDerived {
    static_assert(std::is_base_of_v<Left, Right> || std::is_base_of_v<Right, Left>,
                  "these conditions are on different entities; use holdfast::any for a condition on children");
    using Type = std::conditional_t<std::is_base_of_v<Left, Right>, Right, Left>;
};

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

/// A mapped member of `T`, of type `M`, to build conditions on. Values are sent as parameters.
template <class T, class M>
class Field {
public:
    explicit Field(detail::MemberPath path) : path_{std::move(path)} {}

    template <class V>
    Condition<T> operator==(const V& value) const {
        return compare(detail::Test::equal, value);
    }
    template <class V>
    Condition<T> operator!=(const V& value) const {
        return !(*this == value);
    }
    template <class V>
    Condition<T> operator<(const V& value) const {
        return compare(detail::Test::less, value);
    }
    template <class V>
    Condition<T> operator<=(const V& value) const {
        return compare(detail::Test::at_most, value);
    }
    template <class V>
    Condition<T> operator>(const V& value) const {
        return compare(detail::Test::greater, value);
    }
    template <class V>
    Condition<T> operator>=(const V& value) const {
        return compare(detail::Test::at_least, value);
    }

    Condition<T> is_null() const { return *this == std::nullopt; }
    Condition<T> is_not_null() const { return *this != std::nullopt; }

    /// Equal to one of `values`, of which there may be any number.
    template <class Range = std::initializer_list<M>>
    Condition<T> in(const Range& values) const {
        std::vector<Value> operands;
        operands.reserve(std::size(values));
        for (const auto& value : values) {
            operands.push_back(detail::operand<M>(value));
        }
        return {detail::membership(path_, std::move(operands))};
    }

    /// SQL's patterns, in which `%` and `_` are wildcards. `ilike` ignores letter case.
    Condition<T> like(std::string_view pattern) const { return match(detail::Test::like, pattern); }
    Condition<T> ilike(std::string_view pattern) const { return match(detail::Test::ilike, pattern); }

    /// Holds `text`, taken literally. `icontains` ignores letter case.
    Condition<T> contains(std::string_view text) const { return like(detail::containing(text)); }
    Condition<T> icontains(std::string_view text) const { return ilike(detail::containing(text)); }

    Sorting<T> ascending() const { return {{path_, false}}; }
    Sorting<T> descending() const { return {{path_, true}}; }

private:
    template <class V>
    Condition<T> compare(detail::Test test, const V& value) const {
        return {detail::comparison(test, path_, detail::operand<M>(value))};
    }

    Condition<T> match(detail::Test test, std::string_view pattern) const {
        static_assert(detail::value_type<M>().family == detail::Family::text,
                      "only a text field can be matched with a pattern");
        return {detail::comparison(test, path_, to_value(pattern))};
    }

    detail::MemberPath path_;
};

template <class M, class T>
Field<T, M> field(M T::*member) {
    return Field<T, M>{{detail::member_of(member)}};
}

/// A member of an embedded value or of a variant's alternative: `field(&Customer::address, &Address::city)`.
template <class Outer, class T, class... Inner>
requires(sizeof...(Inner) > 0) auto field(Outer T::*outer, Inner... inner) {
    return [&]<class M, class Last>(M Last::*) {
        return Field<T, M>{{detail::member_of(outer), detail::member_of(inner)...}};
    }(std::get<sizeof...(Inner) - 1>(std::tuple{inner...}));
}

template <class Left, class Right>
Condition<typename detail::MoreDerived<Left, Right>::Type> operator&&(Condition<Left> left, Condition<Right> right) {
    return {detail::joined(detail::Test::all_of, std::move(left.formula), std::move(right.formula))};
}

template <class Left, class Right>
Condition<typename detail::MoreDerived<Left, Right>::Type> operator||(Condition<Left> left, Condition<Right> right) {
    return {detail::joined(detail::Test::any_of, std::move(left.formula), std::move(right.formula))};
}

template <class T>
Condition<T> operator!(Condition<T> condition) {
    return {detail::Formula{{.test = detail::Test::negation}, {std::move(condition.formula)}}};
}

/// Some child meets `condition`. With `!` on either side it also says "none" and "all".
template <class Holder, class T, class Child = typename Holder::value_type>
Condition<T> any(Holder T::*children, Condition<Child> condition = {}) {
    static_assert(std::is_base_of_v<Child, typename Holder::value_type>, "this condition is not on these children");
    return {detail::Formula{{.test = detail::Test::some_child, .member = {detail::member_of(children)}},
                            {std::move(condition.formula)}}};
}

/// `key` is among the `links`.
template <class K, class T, class V>
Condition<T> has(std::vector<K> T::*links, const V& key) {
    const detail::MemberPath member{detail::member_of(links)};
    return {detail::Formula{{.test = detail::Test::some_child, .member = member},
                            {detail::comparison(detail::Test::equal, member, detail::operand<K>(key))}}};
}

}  // namespace holdfast
