#pragma once

#include <holdfast/orm/statement.hpp>
#include "rows/record.hpp"

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace holdfast::detail {

/// Adds a parameter and returns its placeholder, cast to `type`.
std::string add_parameter(Statement& statement, Value value, std::string_view type);

/// Rows of values on their way into SQL, where they are the relation `u(c0, c1, ..., n)`, `n` being the position.
/// A few go one to a prepared statement. Many go as arrays, planned for their number, so no size meets a limit.
/// The values must outlive this.
class Tuples {
public:
    struct Slice {
        std::size_t first;
        std::size_t count;
    };

    Tuples(const Table& table, const Columns& columns);

    void add(const std::vector<Value>& values, const Columns& columns);
    void add(ValueView value) { cells_.push_back(value); }
    std::size_t size() const noexcept { return cells_.size() / columns_.size(); }

    /// How to spread the rows over statements.
    std::vector<Slice> slices() const;

    /// Adds the slice to the statement's parameters, and returns the FROM item that reads them.
    std::string relation(Statement& statement, Slice slice) const;

private:
    std::vector<const Column*> columns_;
    std::vector<ValueView> cells_;
};

/// `t."a", t."b"`; the alias may be empty.
std::string column_list(const Table& table, const Columns& columns, std::string_view alias);

/// `u.c2, u.c3`.
std::string tuple_list(std::size_t first, std::size_t count, std::string_view alias = "u");

/// `(t."a", t."b") = (u.c0, u.c1)`.
std::string matches_tuple(const Table& table, const Columns& columns);

/// A SELECT that aborts the batch unless the FROM item `rows` has exactly `count` rows.
std::string refuse_unless_counted(std::string_view rows, std::size_t count);

Columns first_columns(std::size_t count);
inline Columns all_columns(const Table& table) {
    return first_columns(table.columns.size());
}
Columns without(Columns columns, const Columns& left_out);
Columns operator+(Columns left, const Columns& right);

}  // namespace holdfast::detail
