#include "history/past_differences.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace holdfast::detail {
namespace {

/// One row before and after a commit, with null where it did not exist.
struct PastRow {
    const Record* before;
    const Record* after;
};

Difference past_difference(const PastLayout& layout, std::string key, std::string column, const Value& before,
                           Value after) {
    return {layout.table, std::move(key), std::move(column), before, std::move(after), before};
}

/// In their order afterwards, and then those that were removed.
std::vector<PastRow> past_children(const PastLayout& layout, const PastRow& parent, std::size_t index) {
    const PastLayout& child = layout.children[index];
    std::unordered_map<std::string, const Record*> unmatched;
    for (const Record& row : children_of(parent.before, index)) {
        unmatched.emplace(past_key(child, row), &row);
    }
    std::vector<PastRow> rows;
    for (const Record& row : children_of(parent.after, index)) {
        const auto match = unmatched.extract(past_key(child, row));
        rows.push_back({match ? match.mapped() : nullptr, &row});
    }
    for (const Record& row : children_of(parent.before, index)) {
        if (unmatched.contains(past_key(child, row))) {
            rows.push_back({&row, nullptr});
        }
    }
    return rows;
}

Value past_row_text(const PastLayout& layout, const Record* row) {
    if (row == nullptr) {
        return std::nullopt;
    }
    std::string text;
    for (std::size_t column = 0; column < layout.columns.size(); ++column) {
        if (!contains(layout.quiet, column)) {
            text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", layout.columns[column],
                                row->values[column].value_or("NULL"));
        }
    }
    return text;
}

Difference whole_past_row(const PastLayout& layout, const PastRow& row) {
    const std::string key = past_key(layout, row.before != nullptr ? *row.before : *row.after);
    Difference whole =
        past_difference(layout, key, "", past_row_text(layout, row.before), past_row_text(layout, row.after));
    for (std::size_t column = 0; column < layout.columns.size(); ++column) {
        const auto value = [&](const Record* side) { return side != nullptr ? side->values[column] : std::nullopt; };
        whole.parts.push_back(
            past_difference(layout, key, layout.columns[column], value(row.before), value(row.after)));
    }
    for (std::size_t index = 0; index < layout.children.size(); ++index) {
        for (const PastRow& below : past_children(layout, row, index)) {
            whole.parts.push_back(whole_past_row(layout.children[index], below));
        }
    }
    return whole;
}

Value past_order(const PastLayout& layout, const std::vector<Record>& rows) {
    std::vector<std::string> keys;
    keys.reserve(rows.size());
    for (const Record& row : rows) {
        keys.push_back(past_key(layout, row));
    }
    return to_value(keys);
}

void compare_past(const PastLayout& layout, const PastRow& row, std::vector<Difference>& found) {
    if (row.before == nullptr || row.after == nullptr) {
        found.push_back(whole_past_row(layout, row));
    } else {
        for (std::size_t column = 0; column < layout.columns.size(); ++column) {
            if (!contains(layout.quiet, column) && row.before->values[column] != row.after->values[column]) {
                found.push_back(past_difference(layout, past_key(layout, *row.before), layout.columns[column],
                                                row.before->values[column], row.after->values[column]));
            }
        }
    }
    for (std::size_t index = 0; index < layout.children.size(); ++index) {
        const PastLayout& child = layout.children[index];
        std::vector<const Record*> kept;
        for (const PastRow& below : past_children(layout, row, index)) {
            compare_past(child, below, found);
            if (below.before != nullptr && below.after != nullptr) {
                kept.push_back(below.before);
            }
        }
        if (row.before != nullptr && !child.position.empty() && !std::ranges::is_sorted(kept)) {
            found.push_back(past_difference(child, past_key(layout, *row.before), child.position,
                                            past_order(child, children_of(row.before, index)),
                                            past_order(child, children_of(row.after, index))));
        }
    }
}

}  // namespace

std::vector<Difference> past_differences(const PastChange& change) {
    std::vector<Difference> found;
    if (change.before || change.after) {
        compare_past(change.layout,
                     {change.before ? &*change.before : nullptr, change.after ? &*change.after : nullptr}, found);
    }
    return found;
}

}  // namespace holdfast::detail
