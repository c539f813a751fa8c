#include "query/grouping.hpp"

#include "model/tenants.hpp"
#include "query/routes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

using Expressions = std::vector<const Expression*>;

/// Those of other tables' rows, inside `any` and `referenced_by`, are left out.
void add_terms(Expressions& terms, const Predicate& predicate) {
    for (const Expression& term : predicate.terms) {
        terms.push_back(&term);
    }
    if (predicate.test != Test::some_child && predicate.test != Test::referenced) {
        for (const Predicate& operand : predicate.operands) {
            add_terms(terms, operand);
        }
    }
}

bool tests_other_rows(const Predicate& predicate) {
    return predicate.test == Test::some_child || predicate.test == Test::referenced ||
           std::ranges::any_of(predicate.operands, tests_other_rows);
}

/// What is worked out for each row that the list gives.
Expressions outputs_of(const QueryDescription& list) {
    Expressions outputs;
    for (const Expression& field : list.fields) {
        outputs.push_back(&field);
    }
    for (const Ordering& ordering : list.order) {
        if (ordering.term) {
            outputs.push_back(&*ordering.term);
        }
    }
    add_terms(outputs, list.having);
    return outputs;
}

bool has_aggregate(const Expression& expression) {
    return expression.is_aggregate() || std::ranges::any_of(expression.operands, has_aggregate);
}

void add_aggregates(Expressions& aggregates, const Expression& expression) {
    if (expression.is_aggregate()) {
        aggregates.push_back(&expression);
        return;
    }
    for (const Expression& operand : expression.operands) {
        add_aggregates(aggregates, operand);
    }
}

bool is_among(const std::vector<Expression>& all, const Expression& one) {
    return std::find(all.begin(), all.end(), one) != all.end();
}

/// The largest parts that hold no aggregate and are no constant.
void add_plain_parts(std::vector<Expression>& parts, const Expression& expression) {
    if (expression.is_aggregate()) {
        return;
    }
    if (has_aggregate(expression)) {
        for (const Expression& operand : expression.operands) {
            add_plain_parts(parts, operand);
        }
    } else if ((expression.operation == Operation::column || !expression.operands.empty()) &&
               !is_among(parts, expression)) {
        parts.push_back(expression);
    }
}

bool follows_from(const std::vector<Expression>& groups, const Expression& expression) {
    return expression.is_aggregate() || is_among(groups, expression) ||
           (expression.operation != Operation::column &&
            std::ranges::all_of(expression.operands, [&](const Expression& one) { return follows_from(groups, one); }));
}

/// The root's key, and then that of each child on the way to the grain.
std::vector<Expression> row_key(const Table& root, const Route& grain, const Tenancy& tenancy) {
    if (root.description->keyless) {
        return {};
    }
    std::vector<Expression> key;
    for (const std::size_t column : tenancy.across || root.identity.size() == 1
                                        ? root.identity
                                        : without_tenant(*root.description, root.identity)) {
        key.push_back(column_at({}, root.columns[column]));
    }
    Route route;
    const Table* table = &root;
    for (const Hop& hop : grain) {
        route.push_back(hop);
        table = passage_of(*table, hop).table;
        if (hop.kind == Hop::Kind::children) {
            for (const std::size_t column : without(table->identity, table->link())) {
                key.push_back(column_at(route, table->columns[column]));
            }
        }
    }
    return key;
}

bool lies_beyond(const Route& start, const Expression& expression) {
    return (expression.operation != Operation::column || leads_through(expression.route, start)) &&
           std::ranges::all_of(expression.operands, [&](const Expression& one) { return lies_beyond(start, one); });
}

void refuse_double_counting(const Table& table, const Route& grain, const Expression& aggregate, bool keyed) {
    const Operation function = aggregate.operation;
    const bool repeats_matter =
        function == Operation::sum || function == Operation::avg || function == Operation::count;
    if (!repeats_matter || aggregate.operands.empty()) {
        return;
    }
    const Route level = level_of(table, aggregate);
    if (!leads_through(level, grain)) {
        refuse_query(table,
                     fmt::format("the list is made from the rows of {}, so a sum, an average or a count of other "
                                 "rows would take them more than once. Use any() or count_distinct(), or make "
                                 "two lists.",
                                 grain.back().table));
    }
    const auto shared =
        std::ranges::find(level.begin() + std::ssize(grain), level.end(), Hop::Kind::reference, &Hop::kind);
    if (!keyed && shared != level.end() && lies_beyond({level.begin(), shared + 1}, aggregate)) {
        refuse_query(table, fmt::format("several of its rows can refer to one of {0}, whose children would then be "
                                        "taken more than once. Query {0} instead, with referenced_by().",
                                        shared->table));
    }
}

}  // namespace

std::vector<const Expression*> aggregates_of(const QueryDescription& list) {
    Expressions aggregates;
    for (const Expression* output : outputs_of(list)) {
        add_aggregates(aggregates, *output);
    }
    return aggregates;
}

std::vector<Expression> settle_groups(const Table& table, QueryDescription& list, const Tenancy& tenancy) {
    if (list.fields.empty()) {
        return row_key(table, {}, tenancy);
    }
    const Expressions outputs = outputs_of(list);
    Expressions terms = outputs;
    add_terms(terms, list.where);
    for (const Expression* term : terms) {
        deepen(table, list.grain, *term);
    }
    std::vector<Expression> key = row_key(table, list.grain, tenancy);
    const Expressions aggregates = aggregates_of(list);
    const bool keyed =
        !key.empty() && std::ranges::all_of(key, [&](const Expression& part) { return is_among(list.fields, part); });
    // Where each group would be one row, a subquery for each aggregate lets the server stop at the end of the page.
    if (std::ranges::all_of(aggregates, [&](const Expression* aggregate) {
            return keyed && !leads_through(list.grain, level_of(table, *aggregate));
        })) {
        return key;
    }
    std::vector<Expression> groups;
    for (const Expression& field : list.fields) {
        add_plain_parts(groups, field);
    }
    for (const Expression* output : outputs) {
        if (keyed) {
            add_plain_parts(groups, *output);
        } else if (!follows_from(groups, *output)) {
            refuse_query(table,
                         "a grouped list can be sorted and tested only by its own fields and by aggregates. Add "
                         "the field to the list, or move the test from having() to the query's condition.");
        }
    }
    if (tests_other_rows(list.having)) {
        refuse_query(table, "any() and referenced_by() test rows, not groups. Move them to the query's condition.");
    }
    for (const Expression* aggregate : aggregates) {
        refuse_double_counting(table, list.grain, *aggregate, keyed);
    }
    list.groups = groups;
    return keyed ? key : groups;
}

}  // namespace holdfast::detail
