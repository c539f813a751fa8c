#pragma once

// A value that a query works out for each row or group, as plain data.

#include <holdfast/mappers/detail/members.hpp>

#include <string>
#include <vector>

namespace holdfast::detail {

/// A step from one table's row to another's.
struct Hop {
    enum class Kind { reference, referrer, child, children, parent };

    Kind kind = Kind::reference;
    std::string table{};                 ///< The one reached.
    std::string type{};                  ///< Tells apart the entities that share that table.
    std::vector<std::string> columns{};  ///< Those that hold the reference.
    std::vector<std::string> key{};      ///< If given, the reference is to this row, whatever the columns hold.

    friend bool operator==(const Hop&, const Hop&) = default;
};

using Route = std::vector<Hop>;

enum class Operation {
    column,
    alternative,  ///< Its first operand where the second equals `value`, and else NULL.
    parameter,
    integer,
    decimal,
    floating,
    plus,
    minus,
    times,
    day,
    month,
    year,
    count,  ///< This and the rest are aggregates.
    count_distinct,
    sum,
    min,
    max,
    avg,
};

/// Its copying is compiled into the library, since a program has many of them.
struct Expression {
    explicit Expression(MemberPath path);
    Expression(Operation own_operation, std::vector<Expression> own_operands, Value own_value = {});
    Expression(const Expression& other);
    Expression(Expression&& other) noexcept;
    Expression& operator=(const Expression& other);
    Expression& operator=(Expression&& other) noexcept;
    ~Expression();

    bool operator==(const Expression& other) const;
    bool is_aggregate() const noexcept { return operation >= Operation::count; }

    Operation operation = Operation::column;
    MemberPath member;  ///< Of a column, until binding turns it into `route` and `name`.
    Route route;
    std::string name;
    Value value;  ///< A constant, or a time zone.
    std::vector<Expression> operands;
};

}  // namespace holdfast::detail
