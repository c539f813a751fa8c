#include "query/scopes.hpp"

#include <algorithm>

namespace holdfast::detail {
namespace {

using ScopeValues = std::vector<ScopeValue>;

constexpr std::size_t most_scope_values = 16;

void gather_demands(const Predicate& condition, std::vector<const Predicate*>& demands) {
    if (condition.test != Test::all_of) {
        demands.push_back(&condition);
        return;
    }
    for (const Predicate& operand : condition.operands) {
        gather_demands(operand, demands);
    }
}

/// The values that the condition allows in the column, if it lists them.
std::optional<std::vector<Value>> listed_values(const Column& column, const Predicate& condition) {
    if (condition.name != column.name) {
        return std::nullopt;
    }
    switch (condition.test) {
        case Test::is_null:
            return std::vector<Value>(1);
        case Test::equal:
        case Test::one_of:
            return std::vector<Value>{condition.values.begin(), condition.values.end()};
        default:
            return std::nullopt;
    }
}

/// Every combination of the values that `demands` allow in the scope's columns.
std::optional<ScopeValues> combinations(const Table& root, std::size_t scope,
                                        const std::vector<const Predicate*>& demands) {
    ScopeValues found{{scope, {std::vector<Value>(root.columns.size())}}};
    for (const std::size_t column : root.scopes[scope]) {
        std::optional<std::vector<Value>> fewest;
        for (const Predicate* demand : demands) {
            if (auto values = listed_values(root.columns[column], *demand);
                values && (!fewest || values->size() < fewest->size())) {
                fewest = std::move(values);
            }
        }
        if (!fewest || fewest->size() * found.size() > most_scope_values) {
            return std::nullopt;
        }
        ScopeValues longer;
        for (const ScopeValue& start : found) {
            for (const Value& value : *fewest) {
                longer.emplace_back(start).row.values[column] = value;
            }
        }
        found = std::move(longer);
    }
    return found;
}

std::optional<ScopeValues> fixed_by_each(const Table& root, const std::vector<Predicate>& alternatives) {
    ScopeValues all;
    for (const Predicate& alternative : alternatives) {
        std::optional<ScopeValues> own = scopes_fixed_by(root, alternative);
        if (!own || all.size() + own->size() > most_scope_values) {
            return std::nullopt;
        }
        append(all, std::move(*own));
    }
    return all;
}

}  // namespace

std::optional<ScopeValues> scopes_fixed_by(const Table& root, const Predicate& condition) {
    std::vector<const Predicate*> demands;
    gather_demands(condition, demands);
    // The scope with the most columns is likely to have the fewest rows, and the key has just one.
    std::optional<ScopeValues> best;
    std::size_t best_rank = 0;
    for (std::size_t scope = 0; scope < root.scopes.size(); ++scope) {
        const std::size_t rank =
            root.scopes[scope] == root.identity ? root.columns.size() + 1 : root.scopes[scope].size();
        if (std::optional<ScopeValues> found = rank > best_rank ? combinations(root, scope, demands) : std::nullopt) {
            best = std::move(found);
            best_rank = rank;
        }
    }
    for (auto demand = demands.begin(); !best && demand != demands.end(); ++demand) {
        best = (*demand)->test == Test::any_of ? fixed_by_each(root, (*demand)->operands) : std::nullopt;
    }
    return best;
}

}  // namespace holdfast::detail
