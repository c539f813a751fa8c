#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <vector>

namespace holdfast::detail {

/// Positions in a table's `columns`.
using Columns = std::vector<std::size_t>;

inline bool contains(const Columns& columns, std::size_t column) {
    return std::find(columns.begin(), columns.end(), column) != columns.end();
}

inline Columns first_columns(std::size_t count) {
    Columns columns(count);
    std::iota(columns.begin(), columns.end(), 0);
    return columns;
}

inline Columns without(Columns columns, const Columns& left_out) {
    std::erase_if(columns, [&](std::size_t column) { return contains(left_out, column); });
    return columns;
}

inline Columns operator+(Columns left, const Columns& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

template <class T>
void append(std::vector<T>& all, std::vector<T> more) {
    all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

}  // namespace holdfast::detail
