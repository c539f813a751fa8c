#pragma once

#include <holdfast/mappers/detail/record.hpp>
#include <holdfast/unitofwork/changes.hpp>

#include <vector>

namespace holdfast::detail {

/// `theirs` with the changes from `base` to `mine` made in it. Where both changed something, it has my side, and a
/// clash is added with its kind and its difference. With `distrust`, they count as having changed whatever I did.
Record merge(const Table& table, const Record& base, const Record& mine, const Record& theirs, bool distrust,
             std::vector<Clash>& clashes);

/// Gives `mine` their side of one clash below or in the root.
void take_theirs(const Table& table, Record& mine, const Record& theirs, const Clash& clash);

}  // namespace holdfast::detail
