#include "query/visible_rows.hpp"

namespace holdfast::detail {

Predicate among_visible_rows(const Table& root, Predicate condition, const Tenancy& tenancy) {
    require_tenant(root, tenancy);
    if (const std::optional<std::size_t>& tenant = root.description->tenant; tenant && !tenancy.across) {
        condition = combine(Test::all_of, std::move(condition),
                            {.test = Test::equal, .name = root.columns[*tenant].name, .values = {tenancy.id}});
    }
    return condition;
}

}  // namespace holdfast::detail
