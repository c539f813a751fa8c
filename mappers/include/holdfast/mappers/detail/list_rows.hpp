#pragma once

// Fills a plain struct, which has no mapping, by initialising its members in order.

#include <holdfast/mappers/detail/field_types.hpp>
#include <holdfast/orm/result.hpp>

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace holdfast::detail {

// These two stand for a member's initialiser, to ask the compiler what the members are.

struct AnyMember {
    template <class M>
    operator M() const;
};

template <class Wanted>
struct OnlyMember {
    template <std::same_as<Wanted> M>
    operator M() const;
};

template <class Row, class... Members>
concept MadeOf = requires {
    Row{std::declval<Members>()...};
};

template <class Row, class Places, class... Types>
struct ListRows;

template <class Row, std::size_t... Places, class... Types>
struct ListRows<Row, std::index_sequence<Places...>, Types...> {
    template <std::size_t Place, class M>
    static constexpr bool has = MadeOf<Row, std::conditional_t<Places == Place, OnlyMember<M>, AnyMember>...>;

    /// An optional can be made from its value, but not the other way round.
    template <std::size_t Place, class M>
    using Cell = std::conditional_t<has<Place, std::optional<M>>, std::optional<M>, M>;

    static constexpr bool as_many = std::is_aggregate_v<Row> && has<sizeof...(Places), void> &&
                                    !MadeOf<Row, std::conditional_t<true, AnyMember, Types>..., AnyMember>;
    static constexpr bool alike = (has<Places, Cell<Places, Types>> && ...);

    static std::vector<Row> read(const Result& result) {
        static_assert(as_many, "a list's row must be a plain struct with one member for each field");
        static_assert(!as_many || alike,
                      "each member of a list's row must have its field's type, or an optional of it");
        std::vector<Row> rows;
        if constexpr (as_many && alike) {
            rows.reserve(result.size());
            for (std::size_t row = 0; row < result.size(); ++row) {
                rows.push_back(Row{result.get<Cell<Places, Types>>(row, Places)...});
            }
        }
        return rows;
    }
};

/// The first columns of `result`, which hold values of `Types`.
template <class Row, class... Types>
std::vector<Row> list_rows(const Result& result) {
    static_assert(sizeof...(Types) > 0, "a list needs at least one field");
    return ListRows<Row, std::index_sequence_for<Types...>, Plain<Types>...>::read(result);
}

}  // namespace holdfast::detail
