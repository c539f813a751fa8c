#include "query/visible_rows.hpp"

#include "query/routes.hpp"

namespace holdfast::detail {
namespace {

/// Turns the tests of a root's own columns into tests by a route to that root.
void test_by_route(const Table& root, const Route& route, Predicate& predicate) {
    if (!predicate.name.empty()) {
        predicate.terms = {column_at(route, column_called(root, predicate.name))};
        predicate.name.clear();
    }
    for (Predicate& operand : predicate.operands) {
        test_by_route(root, route, operand);
    }
}

}  // namespace

Predicate among_visible_rows(const Table& root, Predicate condition, const Tenancy& tenancy) {
    require_tenant(root, tenancy);
    if (const std::optional<std::size_t>& tenant = root.description->tenant; tenant && !tenancy.across) {
        condition = combine(Test::all_of, std::move(condition),
                            {.test = Test::equal, .name = root.columns[*tenant].name, .values = {tenancy.id}});
    }
    return condition;
}

Predicate among_visible_referrers(const Table& table, Predicate condition, const Tenancy& tenancy) {
    if (table.parent == nullptr) {
        return among_visible_rows(table, std::move(condition), tenancy);
    }
    Predicate of_root = among_visible_rows(*table.root, {}, tenancy);
    test_by_route(*table.root, route_to_root(table), of_root);
    condition = combine(Test::all_of, std::move(condition), std::move(of_root));
    // That follows from the root's, but only a test of the child's own column tells the commit which gates suffice.
    if (const std::optional<std::size_t>& tenant = table.description->tenant; tenant && !tenancy.across) {
        condition.operands.push_back(
            {.test = Test::equal, .name = table.columns[*tenant].name, .values = {tenancy.id}});
    }
    return condition;
}

}  // namespace holdfast::detail
