#pragma once

#include <holdfast/orm/reports.hpp>
#include "rows/record.hpp"

#include <vector>

namespace holdfast::detail {

/// Whether users can see any difference, which leaves out versions, stamps and the numbers that keep an order.
bool same_content(const Table& table, const Record& left, const Record& right);

/// Any of the three may be null, but not all.
Difference row_difference(const Table& table, const Record* base, const Record* mine, const Record* theirs);

Difference field_difference(const Table& table, std::size_t column, const Record& base, const Record& mine,
                            const Record& theirs);

/// Of the children of `parent` in `table`, which has a position column: each side lists their keys.
Difference order_difference(const Table& table, const std::string& parent, const std::vector<Record>& base,
                            const std::vector<Record>& mine, const std::vector<Record>& theirs);

/// All that `mine` or `theirs` changed of `base`.
std::vector<Difference> differences(const Table& table, const Record* base, const Record* mine, const Record* theirs);

/// One child on the three sides, with null where a side lacks it.
struct Sides {
    const Record* base;
    const Record* mine;
    const Record* theirs;
};

/// The children of any side, each once, in the order of `mine`, or else of `theirs`. Those that only the other of the
/// two has follow the row that they follow there.
std::vector<Sides> match_children(const Table& table, const std::vector<Record>& base, const std::vector<Record>& mine,
                                  const std::vector<Record>& theirs, bool theirs_first = false);

/// Whether `side` has the rows that it shares with `base` in another order.
bool reorders(const Table& table, const std::vector<Record>& base, const std::vector<Record>& side);

}  // namespace holdfast::detail
