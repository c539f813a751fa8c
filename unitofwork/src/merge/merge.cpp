#include "merge/merge.hpp"

#include "sql/sameness.hpp"
#include "tracking/differences.hpp"

#include <algorithm>

namespace holdfast::detail {
namespace {

bool has_dispute_within(const Table& table, const Record& row, const Disputes& disputes) {
    const std::string key = key_of(table, row);
    bool found = std::any_of(table.columns.begin(), table.columns.end(),
                             [&](const Column& column) { return disputes.has(table, key, column.name); });
    for (std::size_t index = 0; index < table.children.size(); ++index) {
        for (const Record& child : row.children[index]) {
            found = found || has_dispute_within(*table.children[index], child, disputes);
        }
    }
    return found;
}

std::optional<Record> merge_child(const Table& table, const Sides& row, const Disputes& disputes,
                                  std::vector<Clash>& clashes) {
    if (row.mine == nullptr && row.theirs == nullptr) {
        return std::nullopt;
    }
    const bool disputed = disputes.has(table, key_of(table, row.mine != nullptr ? *row.mine : *row.theirs));
    if (row.base != nullptr && row.mine != nullptr && row.theirs != nullptr && !disputed) {
        return merge(table, *row.base, *row.mine, *row.theirs, disputes, clashes);
    }
    if (row.base == nullptr && row.mine != nullptr && row.theirs != nullptr && !disputed &&
        same_content(table, *row.mine, *row.theirs)) {
        return *row.theirs;
    }
    const auto changes = [&](const Record* side) {
        return row.base == nullptr || side == nullptr ? row.base != side : !same_content(table, *row.base, *side);
    };
    const bool mine_counts =
        disputed || changes(row.mine) || (row.mine != nullptr && has_dispute_within(table, *row.mine, disputes));
    if (mine_counts && (disputed || disputes.all_my_changes || changes(row.theirs))) {
        clashes.push_back(
            {.kind = Clash::Kind::row, .differences = {row_difference(table, row.base, row.mine, row.theirs)}});
    }
    const Record* kept = mine_counts ? row.mine : row.theirs;
    return kept != nullptr ? std::optional{*kept} : std::nullopt;
}

/// `parent` is the key of the row whose children these are.
std::vector<Record> merge_children(const Table& table, const std::string& parent, const std::vector<Record>& base,
                                   const std::vector<Record>& mine, const std::vector<Record>& theirs,
                                   const Disputes& disputes, std::vector<Clash>& clashes) {
    const std::optional<std::size_t> position = table.with_role(Role::position);
    const bool disputed = position && disputes.has(table, parent, table.columns[*position].name);
    const bool i_reorder = disputed || reorders(table, base, mine);
    const bool they_reorder = disputed || reorders(table, base, theirs);
    if (i_reorder && (disputed || disputes.all_my_changes || (they_reorder && reorders(table, mine, theirs)))) {
        clashes.push_back(
            {.kind = Clash::Kind::order, .differences = {order_difference(table, parent, base, mine, theirs)}});
    }
    const bool single = table.description->collection->single;
    std::vector<Sides> matched = match_children(table, base, mine, theirs, they_reorder && !i_reorder);
    if (single) {  // there is room for one, and mine gets it
        std::stable_partition(matched.begin(), matched.end(), [](const Sides& row) { return row.mine != nullptr; });
    }
    std::vector<Record> rows;
    for (const Sides& row : matched) {
        std::optional<Record> kept = merge_child(table, row, disputes, clashes);
        if (kept && single && !rows.empty()) {
            clashes.push_back(
                {.kind = Clash::Kind::row, .differences = {row_difference(table, row.base, nullptr, row.theirs)}});
        } else if (kept) {
            rows.push_back(std::move(*kept));
        }
    }
    return rows;
}

}  // namespace

Record merge(const Table& table, const Record& base, const Record& mine, const Record& theirs, const Disputes& disputes,
             std::vector<Clash>& clashes) {
    const std::string key = key_of(table, base);
    Record merged{theirs.values};
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        const Column& column = table.columns[index];
        const bool disputed = disputes.has(table, key, column.name);
        if (column.managed() || column.derived || (mine.values[index] == base.values[index] && !disputed)) {
            continue;
        }
        merged.values[index] = mine.values[index];
        if (disputed || disputes.all_my_changes || !is_unchanged(column, base.values[index], theirs.values[index])) {
            clashes.push_back(
                {.kind = Clash::Kind::field, .differences = {field_difference(table, index, base, mine, theirs)}});
        }
    }
    for (std::size_t index = 0; index < table.children.size(); ++index) {
        merged.children.push_back(merge_children(*table.children[index], key, base.children[index],
                                                 mine.children[index], theirs.children[index], disputes, clashes));
    }
    return merged;
}

}  // namespace holdfast::detail
