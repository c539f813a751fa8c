#pragma once

#include "query/joins.hpp"

#include <string>
#include <utility>
#include <vector>

namespace holdfast::detail {

/// An SQL expression, and a column of its type.
struct TypedTerm {
    std::string sql;
    const Column* column;
};

/// Writes the expressions of one SELECT.
class TermWriter {
public:
    explicit TermWriter(Joins& joins) : joins_{&joins} {}

    Joins& joins() const { return *joins_; }

    /// An aggregate runs over the children of one row, unless `group` has been called.
    TypedTerm write(const Expression& expression);

    /// From now on, aggregates run over groups. Returns the GROUP BY clause.
    std::string group(const std::vector<Expression>& groups, const std::vector<const Expression*>& aggregates,
                      const Route& grain);

private:
    TypedTerm over_group(const Expression& aggregate);
    TypedTerm over_children(const Expression& aggregate);

    Joins* joins_;
    bool grouped_ = false;
    Route grain_;
    std::vector<Route> levels_;

    /// The server knows a grouped expression again only if it has the very same parameters.
    std::vector<std::pair<const Expression*, TypedTerm>> groups_;
};

}  // namespace holdfast::detail
