#include "model/tenants.hpp"
#include "query/queries.hpp"
#include "query/visible_rows.hpp"
#include "rows/objects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace holdfast::detail {
namespace {

/// Alternatives of a variant may share a column. A member of one counts as NULL in the rows of the others.
Predicate bind_column_test(const Table& table, Predicate test) {
    const Column& column = table.columns[table.require(test.member)];
    const MemberPath member = std::exchange(test.member, {});
    test.name = column.name;
    if (column.bindings.size() == 1) {
        return test;
    }
    const auto binding = std::find_if(column.bindings.begin(), column.bindings.end(),
                                      [&](const Binding& candidate) { return candidate.path == member; });
    const Part& part = table.description->parts[*binding->place.part];
    const Predicate selected{
        .test = Test::equal, .name = table.columns[*part.discriminator].name, .values = {part.label}};
    return test.test == Test::is_null ? combine(Test::any_of, std::move(test), negation(selected))
                                      : combine(Test::all_of, std::move(test), selected);
}

void bind_predicate(const Table& table, Predicate& predicate) {
    const Table* inner = &table;
    if (predicate.test == Test::some_child) {
        const auto child = std::find_if(table.children.begin(), table.children.end(), [&](const Table* candidate) {
            return candidate->description->collection->member == predicate.member.front();
        });
        if (child == table.children.end()) {
            throw UsageError{fmt::format("Cannot query {} by a member that is not mapped as its children.", table.name),
                             {.table = table.name}};
        }
        inner = *child;
        predicate.name = inner->qualified;
    } else if (!predicate.member.empty()) {
        predicate = bind_column_test(table, std::move(predicate));
        return;
    }
    predicate.member.clear();
    for (Predicate& operand : predicate.operands) {
        bind_predicate(*inner, operand);
    }
}

/// The rows that sort after `value` by one column, or, if `or_with`, not before it.
Predicate beyond(const Column& column, bool descending, const Value& value, bool or_with) {
    const Predicate null{.test = Test::is_null, .name = column.name};
    if (!value) {
        return descending ? (or_with ? Predicate{} : negation(null)) : (or_with ? null : Predicate{Test::any_of});
    }
    const Test test = descending ? (or_with ? Test::at_most : Test::less) : (or_with ? Test::at_least : Test::greater);
    const Predicate past{.test = test, .name = column.name, .values = {*value}};
    return descending || !column.catalog.nullable ? past : combine(Test::any_of, past, null);
}

/// Written as `a >= x AND (a > x OR ...)`, so that an index on the first column finds where the page starts.
Predicate after(const Table& table, const std::vector<Ordering>& order, const void* last) {
    std::optional<Predicate> rest;
    for (std::size_t place = order.size(); place-- > 0;) {
        const Ordering& ordering = order[place];
        const std::size_t index = *table.named(ordering.name);
        if (table.columns[index].bindings.empty()) {
            throw UsageError{
                fmt::format("Cannot page through {} across tenants: no member shows {}. Map one with column().",
                            table.name, ordering.name),
                {.table = table.name}};
        }
        const Value value = extract(table, last, index);
        Predicate past = beyond(table.columns[index], ordering.descending, value, false);
        rest = !rest ? past
                     : combine(Test::all_of, beyond(table.columns[index], ordering.descending, value, true),
                               combine(Test::any_of, past, std::move(*rest)));
    }
    return *rest;
}

void bind_yield(const Table& table, Yield& yield) {
    if (yield.member.empty()) {
        return;
    }
    const std::vector<const Table*> family = table.family();
    const auto holder = std::find_if(family.begin(), family.end(),
                                     [&](const Table* candidate) { return candidate->bound_to(yield.member); });
    const Table& own = holder != family.end() ? **holder : table;
    yield = {.function = yield.function, .table = own.qualified, .name = own.columns[own.require(yield.member)].name};
}

}  // namespace

QueryDescription bind_query(const Table& table, QueryDescription query, const Tenancy& tenancy) {
    bind_predicate(table, query.where);
    bind_yield(table, query.yield);
    for (Ordering& ordering : query.order) {
        ordering = {.descending = ordering.descending, .name = table.columns[table.require(ordering.member)].name};
    }
    for (const std::size_t column : tenancy.across || table.identity.size() == 1
                                        ? table.identity
                                        : without_tenant(*table.description, table.identity)) {
        const std::string& name = table.columns[column].name;
        if (std::none_of(query.order.begin(), query.order.end(),
                         [&](const Ordering& ordering) { return ordering.name == name; })) {
            query.order.push_back({.name = name});
        }
    }
    if (query.after) {
        query.where = combine(Test::all_of, std::move(query.where), after(table, query.order, query.after.get()));
        query.after.reset();
    }
    query.where = among_visible_rows(table, std::move(query.where), tenancy);
    return query;
}

}  // namespace holdfast::detail
