#pragma once

#include <holdfast/unitofwork/changes.hpp>
#include "rows/record.hpp"

#include <array>
#include <set>
#include <string>
#include <vector>

namespace holdfast::detail {

/// What to treat as changed by both sides, whatever the base says.
struct Disputes {
    bool all_my_changes = false;                  ///< The base is not the one that the edits were made on.
    std::set<std::array<std::string, 3>> open{};  ///< The table, key and column of each clash that awaits a choice.

    bool has(const Table& table, const std::string& key, const std::string& column = {}) const {
        return open.contains({table.name, key, column});
    }
};

/// `theirs` with the changes from `base` to `mine` made in it. Where both changed something, it has my side, and a
/// clash is added with its kind and its difference.
Record merge(const Table& table, const Record& base, const Record& mine, const Record& theirs, const Disputes& disputes,
             std::vector<Clash>& clashes);

}  // namespace holdfast::detail
