#pragma once

// The members of a plain struct, by name. C++20 has no reflection, so they are counted by aggregate initialisation,
// reached by a structured binding, and named by what GCC and Clang print for a pointer to them.

#include <holdfast/orm/value.hpp>

#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>
#include <vector>

namespace holdfast::detail {

struct StructLayout;
using LayoutOf = StructLayout (*)();  // a function, since a struct can hold a vector of its own kind

struct MemberLayout {
    const char* signature;  ///< Its last word is the member's name.
    std::ptrdiff_t offset;
    bool is_holder;               ///< An optional, a vector or a variant.
    std::vector<LayoutOf> inner;  ///< The plain structs that it is or can hold.
};

struct StructLayout {
    const std::type_info* type;
    std::vector<MemberLayout> members;
};

inline constexpr std::size_t most_members = 64;

template <std::size_t>
struct MemberProbe {
    template <class M>
    operator M() const {
        std::terminate();  // never called, but Clang wants a body for a type of an unnamed namespace
    }
};

template <class T>
struct BaseProbe {
    template <class Base, std::enable_if_t<std::is_base_of_v<Base, T> && !std::is_same_v<Base, T>, int> = 0>
    operator Base() const {
        std::terminate();
    }
    template <class Other, std::enable_if_t<!std::is_base_of_v<Other, T>, int> = 0>
    operator Other() const = delete;
};

template <class T, std::size_t... Index>
constexpr bool takes_members(std::index_sequence<Index...> /*members*/) {
    return requires {
        T{MemberProbe<Index>{}...};
    };
}

/// Zero if there are too many.
template <class T, std::size_t Count = 0>
constexpr std::size_t count_members() {
    if constexpr (Count > most_members) {
        return 0;
    } else if constexpr (takes_members<T>(std::make_index_sequence<Count>{}) &&
                         !takes_members<T>(std::make_index_sequence<Count + 1>{})) {
        return Count;
    } else {
        return count_members<T, Count + 1>();
    }
}

template <class T>
concept HasBase = requires {
    T{BaseProbe<T>{}};
};

template <class T>
concept TupleLike = requires {
    std::tuple_size<T>::value;
};

template <class T>
concept PlainStruct =
    std::is_class_v<T> && std::is_aggregate_v<T> && !TupleLike<T> && !HasBase<T> && (count_members<T>() > 0);

/// Gives the members addresses, though no `T` is made.
template <class T>
union Unmade {
    constexpr Unmade() : none{} {}
    ~Unmade() {}  // NOLINT(modernize-use-equals-default): that would be deleted

    char none;
    T value;
};

template <class T>
inline Unmade<T> unmade;

// clang-format off
#define HOLDFAST_TIE(count, ...) \
    if constexpr (Count == (count)) { auto& [__VA_ARGS__] = unmade<T>.value; return std::tie(__VA_ARGS__); }
#define HOLDFAST_TIE_8(before, ...) \
    HOLDFAST_TIE((before) + 1, __VA_ARGS__ s) \
    HOLDFAST_TIE((before) + 2, __VA_ARGS__ s, t) \
    HOLDFAST_TIE((before) + 3, __VA_ARGS__ s, t, u) \
    HOLDFAST_TIE((before) + 4, __VA_ARGS__ s, t, u, v) \
    HOLDFAST_TIE((before) + 5, __VA_ARGS__ s, t, u, v, w) \
    HOLDFAST_TIE((before) + 6, __VA_ARGS__ s, t, u, v, w, x) \
    HOLDFAST_TIE((before) + 7, __VA_ARGS__ s, t, u, v, w, x, y) \
    HOLDFAST_TIE((before) + 8, __VA_ARGS__ s, t, u, v, w, x, y, z)
#define HOLDFAST_8(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7,

template <class T, std::size_t Count = count_members<T>()>
constexpr auto tie_members() {
    HOLDFAST_TIE_8(0, )
    HOLDFAST_TIE_8(8, HOLDFAST_8(a))
    HOLDFAST_TIE_8(16, HOLDFAST_8(a) HOLDFAST_8(b))
    HOLDFAST_TIE_8(24, HOLDFAST_8(a) HOLDFAST_8(b) HOLDFAST_8(c))
    HOLDFAST_TIE_8(32, HOLDFAST_8(a) HOLDFAST_8(b) HOLDFAST_8(c) HOLDFAST_8(d))
    HOLDFAST_TIE_8(40, HOLDFAST_8(a) HOLDFAST_8(b) HOLDFAST_8(c) HOLDFAST_8(d) HOLDFAST_8(e))
    HOLDFAST_TIE_8(48, HOLDFAST_8(a) HOLDFAST_8(b) HOLDFAST_8(c) HOLDFAST_8(d) HOLDFAST_8(e) HOLDFAST_8(f))
    HOLDFAST_TIE_8(56, HOLDFAST_8(a) HOLDFAST_8(b) HOLDFAST_8(c) HOLDFAST_8(d) HOLDFAST_8(e) HOLDFAST_8(f) HOLDFAST_8(g))
}
// clang-format on

#undef HOLDFAST_8
#undef HOLDFAST_TIE_8
#undef HOLDFAST_TIE

/// Clang 14 takes a pointer to a member's storage as a template argument only inside a struct.
template <class M>
struct MemberAddress {
    M* address;
};

template <class T, auto Address>
const char* signature_with() {
    return __PRETTY_FUNCTION__;
}

template <class T>
StructLayout layout_of();

template <class... Held>
std::vector<LayoutOf> layouts_among() {
    std::vector<LayoutOf> layouts;
    const auto add = [&]<class One>(const One* /*type*/) {
        if constexpr (!Converted<One> && !Scalar<One>) {
            if constexpr (PlainStruct<One>) {
                layouts.push_back(layout_of<One>);
            }
        }
    };
    (add(static_cast<const Held*>(nullptr)), ...);
    return layouts;
}

template <class M>
MemberLayout member_layout(const M* /*member*/) {
    return {nullptr, 0, false, layouts_among<M>()};
}
template <class Held>
MemberLayout member_layout(const std::optional<Held>* /*member*/) {
    return {nullptr, 0, true, layouts_among<Held>()};
}
template <class Held>
MemberLayout member_layout(const std::vector<Held>* /*member*/) {
    return {nullptr, 0, true, layouts_among<Held>()};
}
template <class... Held>
MemberLayout member_layout(const std::variant<Held...>* /*member*/) {
    return {nullptr, 0, true, layouts_among<Held...>()};
}

template <class T, std::size_t Index>
MemberLayout member_layout_at() {
    constexpr auto* address = std::addressof(std::get<Index>(tie_members<T>()));
    MemberLayout member = member_layout(address);
    member.signature = signature_with<T, MemberAddress<std::remove_pointer_t<decltype(address)>>{address}>();
    member.offset = reinterpret_cast<const char*>(address) - reinterpret_cast<const char*>(&unmade<T>);
    return member;
}

template <class T, std::size_t... Index>
StructLayout layout_of(std::index_sequence<Index...> /*members*/) {
    return {&typeid(T), {member_layout_at<T, Index>()...}};
}

template <class T>
StructLayout layout_of() {
    return layout_of<T>(std::make_index_sequence<count_members<T>()>{});
}

}  // namespace holdfast::detail
