#include "merge.hpp"

#include "differences.hpp"

#include <algorithm>

namespace holdfast::detail {
namespace {

std::optional<Record> merge_child(const Table& table, const Sides& row, bool distrust, std::vector<Clash>& clashes) {
    if (row.base != nullptr && row.mine != nullptr && row.theirs != nullptr) {
        return merge(table, *row.base, *row.mine, *row.theirs, distrust, clashes);
    }
    const auto changes = [&](const Record* side) {
        return row.base == nullptr || side == nullptr ? row.base != side : !same_content(table, *row.base, *side);
    };
    const bool mine_counts = changes(row.mine);
    if (mine_counts && (distrust || changes(row.theirs)) && row.mine != row.theirs) {
        clashes.push_back(
            {.kind = Clash::Kind::row, .differences = {row_difference(table, row.base, row.mine, row.theirs)}});
    }
    const Record* kept = mine_counts ? row.mine : row.theirs;
    return kept != nullptr ? std::optional{*kept} : std::nullopt;
}

void take_their_row(const Table& table, std::vector<Record>& mine, const std::vector<Record>& theirs,
                    const std::string& key) {
    const auto has_key = [&](const Record& row) { return key_of(table, row) == key; };
    const auto own = std::find_if(mine.begin(), mine.end(), has_key);
    const auto other = std::find_if(theirs.begin(), theirs.end(), has_key);
    if (own != mine.end() && other != theirs.end()) {
        *own = *other;
    } else if (own != mine.end()) {
        mine.erase(own);
    } else if (other != theirs.end()) {
        // An optional child has room for one only.
        mine.resize(table.description->collection->single ? 0 : mine.size());
        mine.insert(mine.begin() + std::min(other - theirs.begin(), mine.end() - mine.begin()), *other);
    }
}

}  // namespace

Record merge(const Table& table, const Record& base, const Record& mine, const Record& theirs, bool distrust,
             std::vector<Clash>& clashes) {
    Record merged{theirs.values, std::vector<std::vector<Record>>(table.children.size())};
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        const Column& column = table.columns[index];
        if (column.managed() || mine.values[index] == base.values[index]) {
            continue;
        }
        merged.values[index] = mine.values[index];
        if (distrust || !same(column, base.values[index], theirs.values[index])) {
            clashes.push_back(
                {.kind = Clash::Kind::field, .differences = {field_difference(table, index, base, mine, theirs)}});
        }
    }
    for (std::size_t index = 0; index < table.children.size(); ++index) {
        const Table& child = *table.children[index];
        const std::vector<Record>& in_base = base.children[index];
        const std::vector<Record>& in_mine = mine.children[index];
        const std::vector<Record>& in_theirs = theirs.children[index];
        const bool i_reorder = reorders(child, in_base, in_mine);
        const bool they_reorder = reorders(child, in_base, in_theirs);
        if (i_reorder && (distrust || they_reorder)) {
            clashes.push_back(
                {.kind = Clash::Kind::order,
                 .differences = {order_difference(child, key_of(table, base), in_base, in_mine, in_theirs)}});
        }
        std::vector<Record>& rows = merged.children[index];
        for (const Sides& row : match_children(child, in_base, in_mine, in_theirs,
                                               !i_reorder && (they_reorder || same_order(child, in_base, in_mine)))) {
            std::optional<Record> kept = merge_child(child, row, distrust, clashes);
            if (kept && !rows.empty() && child.description->collection->single) {
                clashes.push_back(
                    {.kind = Clash::Kind::row, .differences = {row_difference(child, row.base, nullptr, row.theirs)}});
            } else if (kept) {
                rows.push_back(std::move(*kept));
            }
        }
    }
    return merged;
}

void take_theirs(const Table& table, Record& mine, const Record& theirs, const Clash& clash) {
    const Difference& where = clash.differences.at(0);
    const bool here = key_of(table, mine) == where.key;
    if (const std::optional<std::size_t> column = table.named(where.column);
        clash.kind == Clash::Kind::field && here && table.name == where.table && column) {
        mine.values[*column] = theirs.values[*column];
    }
    for (std::size_t index = 0; index < table.children.size(); ++index) {
        const Table& child = *table.children[index];
        std::vector<Record>& rows = mine.children[index];
        if (child.name == where.table && clash.kind == Clash::Kind::row) {
            take_their_row(child, rows, theirs.children[index], where.key);
            continue;
        }
        const bool reorder = child.name == where.table && clash.kind == Clash::Kind::order && here;
        std::vector<Record> taken;
        for (const Sides& row : match_children(child, {}, rows, theirs.children[index], reorder)) {
            if (row.mine != nullptr) {
                Record& own = taken.emplace_back(*row.mine);
                if (row.theirs != nullptr) {
                    take_theirs(child, own, *row.theirs, clash);
                }
            }
        }
        rows = std::move(taken);
    }
}

}  // namespace holdfast::detail
