#include "write/writes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace holdfast::detail {
namespace {

/// The server would cut surplus trailing spaces in silence, and name no column for anything else.
void check_length(const Table& table, const Column& column, const Record& row, const Value& value) {
    const std::optional<std::size_t> limit = column.catalog.max_length;
    if (!limit || !value || value->size() <= *limit) {
        return;
    }
    const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; };
    if (const auto length = static_cast<std::size_t>(std::count_if(value->begin(), value->end(), starts_character));
        length > *limit) {
        const std::string key = key_of(table, row);
        throw ValueError{
            fmt::format("Cannot store {}.{} of row {}: it has {} characters, and the column takes {}. Shorten it.",
                        table.name, column.name, key, length, *limit),
            {.sqlstate = "22001", .table = table.name, .column = column.name, .key = key}};
    }
}

bool is_stored_as_sent(const Column& column) {
    if (column.kind == Kind::floating) {
        return column.catalog.type.name == "float8" &&
               std::all_of(column.bindings.begin(), column.bindings.end(),
                           [](const Binding& binding) { return binding.access->type.family == Family::float64; });
    }
    return column.kind == Kind::integer || column.kind == Kind::text || column.kind == Kind::boolean;
}

std::string next_version(const Column& column, const Value& version) {
    const std::int64_t highest = column.catalog.type.name == "int2"   ? std::numeric_limits<std::int16_t>::max()
                                 : column.catalog.type.name == "int4" ? std::numeric_limits<std::int32_t>::max()
                                                                      : std::numeric_limits<std::int64_t>::max();
    const auto current = from_value<std::int64_t>(version.value_or("0"));
    return std::to_string(current < highest ? current + 1 : 1);
}

Assignment clock_into(const Column& column, std::size_t index, Verb verb) {
    const std::string_view now =
        column.kind == Kind::timestamp ? "clock_timestamp()" : "(clock_timestamp() AT TIME ZONE 'UTC')";
    const bool must_rise = column.role == Role::version && verb == Verb::update;
    return {
        index,
        must_rise ? fmt::format("greatest({}, t.{} + interval '1 microsecond')", now, column.quoted) : std::string{now},
        false, true};
}

class ChangeFinder {
public:
    explicit ChangeFinder(const std::string& user) : user_{&user} {}

    std::vector<RowWrite> find(const Table& root, const Record* before, Record* after, bool touch) && {
        add_row(root, before, after);
        if (before != nullptr && after != nullptr && (touch || !writes_.empty())) {
            if (writes_.empty() || writes_.front().table != &root) {
                writes_.insert(writes_.begin(), {&root, Verb::update, before, after});
                stamp(writes_.front());
            }
            if (writes_.front().assignments.empty() && !touch) {
                writes_.erase(writes_.begin());
            }
        }
        return std::move(writes_);
    }

private:
    void add_row(const Table& table, const Record* before, Record* after) {
        RowWrite write{&table,
                       after == nullptr    ? Verb::remove
                       : before == nullptr ? Verb::insert
                                           : Verb::update,
                       before, after};
        if (after != nullptr) {
            assign_values(write);
        }
        if (write.verb != Verb::update || !write.assignments.empty()) {
            stamp(write);
            writes_.push_back(std::move(write));
        }
        for (std::size_t index = 0; index < table.children.size(); ++index) {
            add_collection(*table.children[index], children_of(before, index),
                           after != nullptr ? &after->children[index] : nullptr);
        }
    }

    void add_collection(const Table& table, const std::vector<Record>& before, std::vector<Record>* after) {
        std::vector<bool> kept(before.size());
        if (after != nullptr) {
            const auto same_row = [&](const Record& left, const Record& right) {
                return std::all_of(table.identity.begin(), table.identity.end(),
                                   [&](std::size_t column) { return left.values[column] == right.values[column]; });
            };
            const bool aligned = std::equal(before.begin(), before.end(), after->begin(), after->end(), same_row);
            const RowsByKey stored{table, aligned ? children_of(nullptr, 0) : before};
            const RowsByKey without_repeats{table, aligned ? children_of(nullptr, 0) : *after};
            for (std::size_t row = 0; row < after->size(); ++row) {
                const Record* old = aligned ? &before[row] : stored.find(key_of(table, (*after)[row]));
                if (old != nullptr) {
                    kept[static_cast<std::size_t>(old - before.data())] = true;
                }
                add_row(table, old, &(*after)[row]);
            }
        }
        for (std::size_t row = 0; row < before.size(); ++row) {
            if (!kept[row]) {
                add_row(table, &before[row], nullptr);
            }
        }
    }

    static void assign_values(RowWrite& write) {
        const Table& table = *write.table;
        write.assignments.reserve(write.verb == Verb::insert ? table.columns.size() : 0);
        for (std::size_t index = 0; index < table.columns.size(); ++index) {
            const Column& column = table.columns[index];
            const Value& value = write.after->values[index];
            const bool wanted = write.before != nullptr ? value != write.before->values[index]
                                                        : value || column.role != Role::defaulted;
            if (wanted && (!column.managed() || column.role == Role::position)) {
                check_length(table, column, *write.after, value);
                write.assignments.push_back({.column = index, .read_back = !is_stored_as_sent(column)});
            }
        }
    }

    void stamp(RowWrite& write) const {
        for (std::size_t index = 0; write.after != nullptr && index < write.table->columns.size(); ++index) {
            const Column& column = write.table->columns[index];
            const Role role = column.role;
            if (role < Role::version ||
                (write.verb == Verb::update && (role == Role::created_by || role == Role::created_at))) {
                continue;
            }
            Value& value = write.after->values[index];
            if (role == Role::created_by || role == Role::modified_by) {
                value = *user_;
                check_length(*write.table, column, *write.after, value);
                write.assignments.push_back({.column = index, .read_back = column.kind != Kind::text});
            } else if (column.kind == Kind::integer) {
                value = next_version(column, value);
                write.assignments.push_back({index});
            } else {
                write.assignments.push_back(clock_into(column, index, write.verb));
            }
        }
    }

    const std::string* user_;
    std::vector<RowWrite> writes_;
};

}  // namespace

std::vector<RowWrite> writes_between(const Table& root, const Record* before, Record* after, const std::string& user,
                                     bool touch) {
    return ChangeFinder{user}.find(root, before, after, touch);
}

}  // namespace holdfast::detail
