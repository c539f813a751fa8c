#include "sql/tuples.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <numeric>
#include <span>

namespace holdfast::detail {

std::string add_parameter(Statement& statement, Value value, std::string_view type) {
    statement.parameters.push_back(std::move(value));
    return fmt::format(FMT_COMPILE("${}::{}"), statement.parameters.size(), type);
}

Tuples::Tuples(const Table& table, const Columns& columns) {
    for (const std::size_t column : columns) {
        columns_.push_back(&table.columns[column]);
    }
}

void Tuples::add(const std::vector<Value>& values, const Columns& columns) {
    for (const std::size_t column : columns) {
        add(values[column]);
    }
}

std::vector<Tuples::Slice> Tuples::slices() const {
    constexpr std::size_t few = 8;
    // The server may scan the whole table for each slice, so they are large; but one must end within the time limit.
    constexpr std::size_t most_rows = 50'000;
    constexpr std::size_t most_bytes = 64 << 20;
    const std::size_t width = columns_.size();
    std::vector<Slice> slices;
    std::size_t bytes = 0;
    for (std::size_t row = 0; row < size(); ++row) {
        if (slices.empty() || size() <= few || slices.back().count == most_rows || bytes > most_bytes) {
            slices.push_back({row, 0});
            bytes = 0;
        }
        ++slices.back().count;
        for (const ValueView& cell : std::span{cells_}.subspan(row * width, width)) {
            bytes += cell.value_or("").size();
        }
    }
    return slices;
}

std::string Tuples::relation(Statement& statement, Slice slice) const {
    const std::size_t width = columns_.size();
    statement.parameters.reserve(statement.parameters.size() + width);
    std::string values;
    std::string arrays;
    for (std::size_t column = 0; column < width; ++column) {
        const std::string& cast = columns_[column]->cast;
        if (slice.count == 1) {
            const ValueView cell = cells_[slice.first * width + column];
            values += fmt::format(FMT_COMPILE("{} AS c{}, "), add_parameter(statement, Value{cell}, cast), column);
            continue;
        }
        ArrayLiteral array;
        for (std::size_t row = slice.first; row < slice.first + slice.count; ++row) {
            array.add(cells_[row * width + column]);
        }
        // Other types go as text[], since they may be arrays themselves or have another delimiter.
        const std::string array_type = columns_[column]->kind == Kind::other ? "text[]" : cast + "[]";
        values += fmt::format("c{}::{} AS c{}, ", column, cast, column);
        arrays += (column == 0 ? "" : ", ") + add_parameter(statement, std::move(array).finish(), array_type);
    }
    if (slice.count == 1) {
        return "(SELECT " + values + "1 AS n) u";
    }
    statement.prepare = false;
    return fmt::format("(SELECT {}n FROM unnest({}) WITH ORDINALITY a({}, n)) u", values, arrays,
                       tuple_list(0, width, ""));
}

std::string column_list(const Table& table, const Columns& columns, std::string_view alias) {
    std::string list;
    for (const std::size_t column : columns) {
        list.append(list.empty() ? "" : ", ")
            .append(alias)
            .append(alias.empty() ? "" : ".")
            .append(table.columns[column].quoted);
    }
    return list;
}

std::string tuple_list(std::size_t first, std::size_t count, std::string_view alias) {
    std::string list;
    for (std::size_t index = first; index < first + count; ++index) {
        list.append(list.empty() ? "" : ", ")
            .append(alias)
            .append(alias.empty() ? "c" : ".c")
            .append(std::to_string(index));
    }
    return list;
}

std::string matches_tuple(const Table& table, const Columns& columns) {
    return '(' + column_list(table, columns, "t") + ") = (" + tuple_list(0, columns.size()) + ')';
}

std::string refuse_unless_counted(std::string_view rows, std::size_t count) {
    // For one row, setting up an aggregate costs more than the check. A scalar subquery fails on a second row too.
    return count == 1 ? fmt::format("SELECT holdfast.refuse() WHERE (SELECT true FROM {}) IS NULL", rows)
                      : fmt::format("SELECT holdfast.refuse() FROM {} HAVING count(*) <> {}", rows, count);
}

Columns first_columns(std::size_t count) {
    Columns columns(count);
    std::iota(columns.begin(), columns.end(), 0);
    return columns;
}

Columns without(Columns columns, const Columns& left_out) {
    std::erase_if(columns, [&](std::size_t column) { return contains(left_out, column); });
    return columns;
}

Columns operator+(Columns left, const Columns& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

}  // namespace holdfast::detail
