#pragma once

// A query as plain data. It starts out with members; `bind` adds the names, and from then on only those count.

#include <holdfast/mappers/detail/expression.hpp>
#include <holdfast/mappers/detail/sight.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace holdfast::detail {

enum class Test {
    all_of,
    any_of,
    negation,
    some_child,
    equal,
    less,
    at_most,
    greater,
    at_least,
    is_null,
    one_of,
    like,
    ilike,
    referenced,
    sql,
};

/// With nothing set, it is true of every row.
struct Predicate {
    Test test = Test::all_of;
    MemberPath member{};
    std::string name{};  ///< The table's own column; for `some_child`, the child table.
    std::vector<std::string> values{};
    std::vector<Predicate> operands{};
    std::vector<Expression> terms{};  ///< With no `name`: what is tested and, with no `values`, what against.
    Route route{};                    ///< For `referenced`.
};

/// A predicate that is being put together. Copies share their parts, so a step costs the same however large it is.
class Formula {
public:
    Formula() = default;

    /// `head`, with `operands` after its own.
    Formula(Predicate head, std::vector<Formula> operands = {});

    /// With each run of `&&` or of `||` as one list. Throws `UsageError` if it is nested too deeply even so.
    Predicate predicate() const { return spell_out(0); }

private:
    struct Node;

    Predicate spell_out(int depth) const;

    std::shared_ptr<const Node> node_;
};

struct Ordering {
    std::optional<Expression> term{};  ///< Binding puts `name` in its place, if it is the root's own column.
    bool descending = false;
    std::string name{};
};

enum class Function { rows, count, sum, min, max, list };

/// What a query yields: its rows, a list of fields, or one value computed from a column of the root or of a child.
struct Yield {
    Function function = Function::rows;
    MemberPath member{};
    std::string table{};
    std::string name{};
};

struct QueryDescription {
    Predicate where{};
    std::vector<Ordering> order{};
    std::optional<std::size_t> limit{};
    std::shared_ptr<const void> after{};
    Yield yield{};
    std::size_t offset = 0;
    std::vector<Value> after_values{};
    std::vector<Expression> fields{};  ///< Of a list; with `count`, of the list whose rows are counted.
    Predicate having{};
    Route grain{};  ///< To the children that a list has a row for. Binding works out this and the next.
    std::optional<std::vector<Expression>> groups{};
    Sight sight = Sight::live;  ///< Of the root.
};

inline bool is_always_true(const Predicate& predicate) {
    return predicate.test == Test::all_of && predicate.operands.empty();
}

Predicate combine(Test test, Predicate left, Predicate right);
Predicate negation(Predicate operand);
Formula joined(Test test, Formula left, Formula right);

/// As in C++, NULL equals NULL and nothing else, and has no order.
Predicate comparison(Test test, const Expression& term, Value value);
Predicate comparison(Test test, const Expression& left, const Expression& right);
Predicate membership(const Expression& term, std::vector<Value> values);

/// Throws `UsageError` unless `text` uses each of the arguments, and no other.
Predicate own_sql(std::string_view text, std::vector<Expression> arguments);

/// The LIKE pattern that finds `text`, taken literally, anywhere.
std::string containing(std::string_view text);

}  // namespace holdfast::detail
