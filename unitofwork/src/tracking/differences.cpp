#include "tracking/differences.hpp"

#include "sql/sameness.hpp"

#include <algorithm>
#include <unordered_map>

namespace holdfast::detail {
namespace {

bool is_content(const Column& column) {
    return column.role < Role::position;
}

Value row_text(const Table& table, const Record* row) {
    if (row == nullptr) {
        return std::nullopt;
    }
    std::string text;
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        if (const Column& column = table.columns[index]; is_content(column) && !contains(table.link(), index)) {
            text.append(text.empty() ? "" : ", ")
                .append(column.name)
                .append(" = ")
                .append(respell(column, row->values[index]).value_or("NULL"));
        }
    }
    return text;
}

std::vector<Difference> parts_of_row(const Table& table, const std::string& key, const Sides& row) {
    std::vector<Difference> parts;
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        const Column& column = table.columns[index];
        const auto value = [&](const Record* side) {
            return side != nullptr ? respell(column, side->values[index]) : std::nullopt;
        };
        if (!column.bindings.empty() || column.role == Role::discriminator) {
            parts.push_back({table.name, key, column.name, value(row.base), value(row.mine), value(row.theirs)});
        }
    }
    for (std::size_t index = 0; index < table.children.size(); ++index) {
        const Table& child = *table.children[index];
        for (const Sides& below : match_children(child, children_of(row.base, index), children_of(row.mine, index),
                                                 children_of(row.theirs, index))) {
            parts.push_back(row_difference(child, below.base, below.mine, below.theirs));
        }
    }
    return parts;
}

std::vector<std::string> keys_of(const Table& table, const std::vector<Record>& rows) {
    std::vector<std::string> keys;
    keys.reserve(rows.size());
    for (const Record& row : rows) {
        keys.push_back(key_of(table, row));
    }
    return keys;
}

}  // namespace

bool same_content(const Table& table, const Record& left, const Record& right) {
    return differences(table, &left, &left, &right).empty();
}

Difference row_difference(const Table& table, const Record* base, const Record* mine, const Record* theirs) {
    const std::string key = key_of(table, base != nullptr ? *base : mine != nullptr ? *mine : *theirs);
    return {table.name,
            key,
            "",
            row_text(table, base),
            row_text(table, mine),
            row_text(table, theirs),
            parts_of_row(table, key, {base, mine, theirs})};
}

Difference field_difference(const Table& table, std::size_t column, const Record& base, const Record& mine,
                            const Record& theirs) {
    const Column& mapped = table.columns[column];
    return {table.name,
            key_of(table, base),
            mapped.name,
            respell(mapped, base.values[column]),
            respell(mapped, mine.values[column]),
            respell(mapped, theirs.values[column])};
}

Difference order_difference(const Table& table, const std::string& parent, const std::vector<Record>& base,
                            const std::vector<Record>& mine, const std::vector<Record>& theirs) {
    return {table.name,
            parent,
            table.columns[table.with_role(Role::position).value()].name,
            to_value(keys_of(table, base)),
            to_value(keys_of(table, mine)),
            to_value(keys_of(table, theirs))};
}

std::vector<Difference> differences(const Table& table, const Record* base, const Record* mine, const Record* theirs) {
    std::vector<Difference> found;
    if (base == nullptr || mine == nullptr || theirs == nullptr) {
        found.push_back(row_difference(table, base, mine, theirs));
    }
    for (std::size_t index = 0; index < table.columns.size() && base != nullptr && mine != nullptr && theirs != nullptr;
         ++index) {
        const Column& column = table.columns[index];
        if ((is_content(column) || column.role == Role::deletion) &&
            !(same(column, base->values[index], mine->values[index]) &&
              is_unchanged(column, base->values[index], theirs->values[index]))) {
            found.push_back(field_difference(table, index, *base, *mine, *theirs));
        }
    }
    for (std::size_t index = 0; index < table.children.size(); ++index) {
        const Table& child = *table.children[index];
        const std::vector<Record>& in_base = children_of(base, index);
        const std::vector<Record>& in_mine = children_of(mine, index);
        const std::vector<Record>& in_theirs = children_of(theirs, index);
        for (const Sides& row : match_children(child, in_base, in_mine, in_theirs)) {
            append(found, differences(child, row.base, row.mine, row.theirs));
        }
        if (reorders(child, in_base, in_mine) || reorders(child, in_base, in_theirs)) {
            found.push_back(order_difference(child, key_of(table, *base), in_base, in_mine, in_theirs));
        }
    }
    return found;
}

std::vector<Sides> match_children(const Table& table, const std::vector<Record>& base, const std::vector<Record>& mine,
                                  const std::vector<Record>& theirs, bool theirs_first) {
    const RowsByKey in_base{table, base};
    const RowsByKey in_mine{table, mine};
    const RowsByKey in_theirs{table, theirs};
    const RowsByKey& in_leading = theirs_first ? in_theirs : in_mine;
    std::unordered_map<const Record*, std::vector<std::string>> followers;
    const Record* last_shared = nullptr;
    for (std::string& key : keys_of(table, theirs_first ? mine : theirs)) {
        if (const Record* shared = in_leading.find(key)) {
            last_shared = shared;
        } else {
            followers[last_shared].push_back(std::move(key));
        }
    }
    std::vector<Sides> matched;
    const auto match = [&](const std::string& key) {
        matched.push_back({in_base.find(key), in_mine.find(key), in_theirs.find(key)});
    };
    const auto match_followers = [&](const Record* row) {
        if (const auto found = followers.find(row); found != followers.end()) {
            std::for_each(found->second.begin(), found->second.end(), match);
        }
    };
    match_followers(nullptr);
    for (const Record& row : theirs_first ? theirs : mine) {
        match(key_of(table, row));
        match_followers(&row);
    }
    for (const std::string& key : keys_of(table, base)) {
        if (in_mine.find(key) == nullptr && in_theirs.find(key) == nullptr) {
            match(key);
        }
    }
    return matched;
}

bool reorders(const Table& table, const std::vector<Record>& base, const std::vector<Record>& side) {
    if (!table.with_role(Role::position)) {
        return false;
    }
    const RowsByKey in_base{table, base};
    std::vector<const Record*> shared;
    for (const Record& row : side) {
        if (const Record* found = in_base.find(key_of(table, row))) {
            shared.push_back(found);
        }
    }
    return !std::is_sorted(shared.begin(), shared.end());
}

}  // namespace holdfast::detail
