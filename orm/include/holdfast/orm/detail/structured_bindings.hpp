#pragma once

// A new member would break the structured bindings of released programs. So a struct that has grown lists, as `Bound`,
// the members that a binding names.

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace holdfast {
namespace detail {

template <auto... Pointers>
struct BoundMembers {
    static constexpr std::tuple holdfast_members{Pointers...};
};

template <class T>
concept Grown = !std::is_const_v<T> && requires {
    T::Bound::holdfast_members;
};

}  // namespace detail

/// For structured bindings only.
template <std::size_t Index, class T>
requires detail::Grown<std::remove_cvref_t<T>>
auto&& get(T&& object) noexcept {
    return std::forward<T>(object).*std::get<Index>(std::remove_cvref_t<T>::Bound::holdfast_members);
}

}  // namespace holdfast

// The concept admits only Holdfast's own types, for which the standard allows this.
// NOLINTBEGIN(bugprone-std-namespace-modification,cert-dcl58-cpp)
template <holdfast::detail::Grown T>
struct std::tuple_size<T> : std::tuple_size<decltype(T::Bound::holdfast_members)> {};

template <std::size_t Index, holdfast::detail::Grown T>
struct std::tuple_element<Index, T> : std::remove_reference<decltype(holdfast::get<Index>(std::declval<T&>()))> {};
// NOLINTEND(bugprone-std-namespace-modification,cert-dcl58-cpp)
