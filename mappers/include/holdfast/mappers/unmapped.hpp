#pragma once

#include <holdfast/mappers/detail/struct_layout.hpp>
#include <holdfast/mappers/model.hpp>

#include <string>
#include <vector>

namespace holdfast {
namespace detail {

std::vector<std::string> unmapped_members(const Model& model, const std::vector<StructLayout>& roots);

}  // namespace detail

/// The members of these entities, their children and their embedded values that `model` never stores, such as
/// `Order::note` or `Order::address.street`. It needs no database. Throws `UsageError` for a type that is no entity.
///
/// It sees into plain structs: those with up to 64 public members, no constructors and no base class. A child or an
/// embedded value of another class is passed over. A C array or a bit-field among the members does not compile.
template <class... Entities>
std::vector<std::string> unmapped_members(const Model& model) {
    static_assert(sizeof...(Entities) > 0, "name the entities to look at: unmapped_members<Order, Customer>(model)");
    static_assert((detail::PlainStruct<Entities> && ...),
                  "unmapped_members needs a plain struct: up to 64 public members, no constructors and no base class");
    return detail::unmapped_members(model, {detail::layout_of<Entities>()...});
}

}  // namespace holdfast
