#include "json/applying.hpp"

#include "json/fields.hpp"
#include "json/values.hpp"
#include "rows/objects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace holdfast::detail {
namespace {

using JsonPath = nlohmann::json::json_pointer;

/// For each element of the input, the index of the child that it stands for, unless it is new.
using Matches = std::vector<std::optional<std::size_t>>;

/// A row of the input. That of a link is its bare value.
struct InputRow {
    const Table& table;
    const nlohmann::json& json;
    JsonPath path;
    std::optional<std::size_t> linked = table.parent != nullptr ? linked_column(table) : std::nullopt;

    const nlohmann::json* field(std::size_t column) const {
        if (linked) {
            return column == linked ? &json : nullptr;
        }
        const auto found = json.find(table.columns[column].name);
        return found != json.end() && has_field(table.columns[column]) ? &*found : nullptr;
    }

    JsonPath path_of(std::size_t column) const { return linked ? path : path / table.columns[column].name; }
};

[[noreturn]] void throw_bad_json(const Table& table, const JsonPath& path, std::string_view cause) {
    throw ValueError{fmt::format("Cannot apply the JSON at {}: {}", path.empty() ? "its top" : path.to_string(), cause),
                     {.table = table.name, .column = path.to_string()}};
}

/// As the member would spell it. `values` are the row's so far.
Value read_field(const InputRow& row, std::size_t column, const std::vector<Value>& values) {
    const Table& table = row.table;
    try {
        const ValueType type = type_in(table, column, values);
        Value value = value_of_json(*row.field(column), type);
        if (!value) {
            return value;
        }
        if (table.columns[column].role == Role::discriminator &&
            std::ranges::none_of(table.description->parts, [&](const Part& part) {
                return part.discriminator == column && part.label == *value;
            })) {
            throw ValueError{"it names no subtype."};
        }
        // A document that only went through nlohmann keeps its spelling, and all its digits.
        if (type.family == Family::json && values[column] &&
            json_of_value(values[column], type) == *row.field(column)) {
            return values[column];
        }
        const Binding* binding = binding_in(table, column, values);
        return binding != nullptr ? binding->access->respell(value) : value;
    } catch (const std::exception& error) {  // a user's Codec may throw anything
        throw_bad_json(table, row.path_of(column), error.what());
    }
}

Record record_of_members(const Table& table, const void* object) {
    Record record{member_values(table, object)};
    for (const Table* child : table.children) {
        void* holder = holder_of(*child, object);
        std::vector<Record>& rows = record.children.emplace_back(access_of(*child).size(holder));
        for (std::size_t row = 0; row < rows.size(); ++row) {
            rows[row] = record_of_members(*child, access_of(*child).at(holder, row));
        }
    }
    return record;
}

/// The columns that tell a child from its siblings.
Columns sibling_key(const Table& child) {
    Columns key = without(child.description->key, child.link());
    std::erase_if(key, [&](std::size_t column) { return !has_field(child.columns[column]); });
    return key;
}

std::optional<std::string> key_of_input(const InputRow& row, const Columns& key) {
    std::vector<Value> values(row.table.columns.size());
    for (const std::size_t column : key) {
        values[column] = row.field(column) != nullptr ? read_field(row, column, values) : std::nullopt;
    }
    try {
        return key_in(values, key, row.table, key);
    } catch (const ValueError& error) {
        throw_bad_json(row.table, row.path, error.what());
    }
}

Matches match_input(const Table& child, void* holder, const std::vector<InputRow>& rows) {
    const Columns key = sibling_key(child);
    const std::size_t size = access_of(child).size(holder);
    // Children whose key is yet to be drawn all have the same one, and are matched in order.
    std::multimap<std::string, std::size_t> unmatched;
    for (std::size_t index = 0; index < size; ++index) {
        const std::vector<Value> values = member_values(child, access_of(child).at(holder, index));
        unmatched.emplace(key_in(values, key, child, key).value_or(""), index);
    }
    const bool drawn = std::ranges::any_of(key, [&](std::size_t column) { return child.columns[column].drawn; });
    std::set<std::string> seen;
    Matches matches;
    for (const InputRow& row : rows) {
        const std::optional<std::string> given = key_of_input(row, key);
        const auto found = given ? unmatched.lower_bound(*given) : unmatched.end();
        if (given && !seen.insert(*given).second && !(drawn && std::ranges::any_of(key, [&](std::size_t column) {
                                                          return read_field(row, column,
                                                                            std::vector<Value>(child.columns.size())) ==
                                                                 child.columns[column].unset;
                                                      }))) {
            throw_bad_json(child, row.path, "its key occurs twice in the list.");
        }
        if (found != unmatched.end() && found->first == *given) {
            matches.emplace_back(unmatched.extract(found).mapped());
        } else if (!given && child.description->collection->single && size == 1) {
            matches.emplace_back(0);
        } else {
            matches.emplace_back();
        }
    }
    return matches;
}

/// Leaves one child for each match, in that order. Only a new order has the children made anew.
void arrange_children(const Table& child, void* holder, const Matches& matches) {
    const HolderAccess& access = access_of(child);
    std::vector<std::size_t> kept;
    for (const std::optional<std::size_t>& match : matches) {
        if (match) {
            kept.push_back(*match);
        }
    }
    if (std::ranges::is_sorted(kept)) {
        for (std::size_t index = access.size(holder); index-- > 0;) {
            if (!std::ranges::binary_search(kept, index)) {
                access.splice(holder, index, false);
            }
        }
        for (std::size_t index = 0; index < matches.size(); ++index) {
            if (!matches[index]) {
                access.splice(holder, index, true);
            }
        }
        return;
    }
    std::vector<Record> records(access.size(holder));
    for (const std::size_t index : kept) {
        records[index] = record_of_members(child, access.at(holder, index));
    }
    access.resize(holder, 0);
    access.resize(holder, matches.size());
    for (std::size_t index = 0; index < matches.size(); ++index) {
        if (matches[index]) {
            populate(child, records[*matches[index]], access.at(holder, index));
        }
    }
}

void apply_columns(const InputRow& row, void* object, bool is_new, const Permissions& permissions) {
    const Table& table = row.table;
    std::vector<Value> values = member_values(table, object);
    Columns order = all_columns(table);
    std::ranges::stable_partition(order, [&](std::size_t at) { return table.columns[at].role == Role::discriminator; });
    Columns changed;
    for (const std::size_t column : order) {
        const nlohmann::json* field = row.field(column);
        const bool is_key = contains(table.description->key, column);
        if (field == nullptr || (field->is_null() && is_key && table.columns[column].drawn)) {
            continue;
        }
        Value value = read_field(row, column, values);
        if (value == values[column]) {
            continue;
        }
        if (!permissions.may_set(table.columns[column])) {
            throw_bad_json(table, row.path_of(column), "this field may not be changed. Leave it out.");
        }
        if (is_key && !is_new) {
            throw_bad_json(table, row.path_of(column), "a key cannot be changed. Leave it out.");
        }
        values[column] = std::move(value);
        changed.push_back(column);
    }
    try {
        changed.empty() ? void() : populate_own(table, values, object);
    } catch (const ValueError& error) {
        throw_bad_json(table, row.path / error.facts().column, error.what());
    }
    for (const std::size_t column : changed) {
        if (extract(table, object, column).has_value() != values[column].has_value()) {
            throw_bad_json(table, row.path_of(column),
                           values[column] ? "this subtype has no such field." : "it must not be null.");
        }
    }
}

std::vector<InputRow> input_rows(const Table& child, const nlohmann::json& json, const JsonPath& path) {
    std::vector<InputRow> rows;
    if (child.description->collection->single) {
        if (!json.is_null()) {
            rows.push_back({child, json, path});
        }
        return rows;
    }
    if (!json.is_array()) {
        throw_bad_json(child, path, "it must be an array.");
    }
    for (const nlohmann::json& element : json) {
        rows.push_back({child, element, path / rows.size()});
    }
    return rows;
}

void apply_row(const InputRow& row, void* object, bool is_new, const Permissions& permissions);

void apply_children(const Table& child, const nlohmann::json& json, const JsonPath& path, void* holder,
                    const Permissions& permissions) {
    const std::vector<InputRow> rows = input_rows(child, json, path);
    const Matches matches = match_input(child, holder, rows);
    bool as_before = matches.size() == access_of(child).size(holder);
    for (std::size_t index = 0; index < matches.size(); ++index) {
        as_before = as_before && matches[index] == index;
    }
    if (!as_before && !permissions.may_arrange(child)) {
        throw_bad_json(child, path, "rows may not be added, removed or reordered here. List each by its key.");
    }
    arrange_children(child, holder, matches);
    for (std::size_t index = 0; index < rows.size(); ++index) {
        apply_row(rows[index], access_of(child).at(holder, index), !matches[index], permissions);
    }
}

void apply_row(const InputRow& row, void* object, bool is_new, const Permissions& permissions) {
    if (row.linked) {
        return apply_columns(row, object, is_new, permissions);
    }
    if (!row.json.is_object()) {
        throw_bad_json(row.table, row.path, "it must be an object.");
    }
    apply_columns(row, object, is_new, permissions);
    for (auto field = row.json.begin(); field != row.json.end(); ++field) {
        if (const Table* child = children_for_field(row.table, field.key())) {
            apply_children(*child, *field, row.path / field.key(), holder_of(*child, object), permissions);
        } else if (!column_for_field(row.table, field.key())) {
            throw_bad_json(row.table, row.path / field.key(), "there is no such field.");
        }
    }
}

}  // namespace

void apply_to_new(const Table& root, void* object, const nlohmann::json& json, const Permissions& permissions) {
    apply_row({root, json, JsonPath{}}, object, true, permissions);
}

void apply_to_existing(const Table& root, void* object, const nlohmann::json& json, const Permissions& permissions) {
    const Object trial = root.description->create();
    populate(root, record_of_members(root, object), trial.get());
    apply_row({root, json, JsonPath{}}, trial.get(), false, permissions);
    apply_row({root, json, JsonPath{}}, object, false, permissions);
}

}  // namespace holdfast::detail
