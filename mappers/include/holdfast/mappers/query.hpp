#pragma once

#include <holdfast/mappers/condition.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace holdfast {

/// Which `T`s, in what order, and how many. A `Condition` converts to one. The key always breaks ties.
template <class T>
class Query {
public:
    Query() = default;

    template <class Owner>
    Query(const Condition<Owner>& condition) : description_{.where = condition.formula.predicate()} {
        static_assert(std::is_base_of_v<Owner, T>, "this condition is on another entity than the one being queried");
    }

    /// Call it again for a second and a third criterion.
    template <class Owner>
    Query& order_by(Sorting<Owner> sorting) {
        static_assert(std::is_base_of_v<Owner, T>, "this order is on another entity than the one being queried");
        description_.order.push_back(std::move(sorting.ordering));
        return *this;
    }

    Query& limit(std::size_t count) {
        description_.limit = count;
        return *this;
    }

    /// Keyset paging: only what sorts after `last`, of which just the key and the ordering members matter.
    Query& after(T last) {
        description_.after = std::make_shared<const T>(std::move(last));
        return *this;
    }

    /// For Holdfast's own use.
    const detail::QueryDescription& description() const noexcept { return description_; }

private:
    detail::QueryDescription description_;
};

namespace detail {

/// The entity that `sum`, `min` and `max` query: the one named, or else the member's own.
template <class Root, class Owner>
using Queried = std::conditional_t<std::is_void_v<Root>, Owner, Root>;

template <class M>
using Sum = std::conditional_t<Integer<Plain<M>>, std::int64_t, Plain<M>>;

}  // namespace detail

}  // namespace holdfast
