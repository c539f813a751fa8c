#include "receipts/content_digest.hpp"

#include <holdfast/orm/detail/digest.hpp>

#include <algorithm>
#include <map>

namespace holdfast::detail {
namespace {

/// The key column, drawn from a default, whose values this column holds or refers to; null if there is none.
const Column* drawn_origin(const Table& table, std::size_t column, int steps_left = 8) {
    if (table.columns[column].drawn || steps_left == 0) {
        return table.columns[column].drawn ? &table.columns[column] : nullptr;
    }
    const Column* origin = nullptr;
    const auto follow = [&](const Columns& own, const Table* target, const Columns& theirs) {
        if (const auto found = std::find(own.begin(), own.end(), column); origin == nullptr && found != own.end()) {
            origin = drawn_origin(*target, theirs[static_cast<std::size_t>(found - own.begin())], steps_left - 1);
        }
    };
    follow(table.link(), table.parent, table.parent_columns);
    for (const Constraint& key : table.foreign_keys) {
        follow(key.exact ? key.columns : Columns{}, key.target, key.target_columns);
    }
    for (const Reference& reference : table.references) {
        follow(reference.table == &table ? reference.columns : Columns{}, reference.target, reference.target->identity);
    }
    return origin;
}

/// Spells content out so that no two different ones read the same. A drawn key appears as the order of its drawing.
class ContentWriter {
public:
    explicit ContentWriter(const std::vector<DrawnKey>& drawn) {
        for (std::size_t index = 0; index < drawn.size(); ++index) {
            drawn_[&drawn[index].table->columns[drawn[index].column]].emplace(drawn[index].value, index);
        }
    }

    void add(ValueView value) {
        text_.append(value ? std::to_string(value->size()) : "-").append(1, ':').append(value.value_or(""));
    }

    void add(const Table& table, const Record& record, const Record* base) {
        const std::vector<const Ordinals*>& ordinals = ordinals_of(table);
        for (std::size_t index = 0; index < table.columns.size(); ++index) {
            const Column& column = table.columns[index];
            const Value& value = record.values[index];
            if (!column.managed() && !column.derived &&
                (column.role != Role::counter || base == nullptr || value != base->values[index]) &&
                !add_ordinal(ordinals[index], value)) {
                add(column.kind == Kind::text || column.kind == Kind::integer ? value : respell(column, value));
            }
        }
        for (std::size_t index = 0; index < table.children.size(); ++index) {
            add(std::to_string(record.children[index].size()));
            for (const Record& child : record.children[index]) {
                add(*table.children[index], child, nullptr);
            }
        }
    }

    /// Users' SQL does not say which parameters are keys, so any that equals a drawn one is taken for it.
    void add(const Statement& statement) {
        add(statement.sql);
        for (const Value& parameter : statement.parameters) {
            std::optional<std::size_t> earliest;
            for (const auto& [column, ordinals] : drawn_) {
                if (const auto found = ordinals.find(parameter.value_or("")); found != ordinals.end()) {
                    earliest = std::min(earliest.value_or(found->second), found->second);
                }
            }
            earliest ? add_drawn(*earliest) : add(parameter);
        }
    }

    std::string digest() const { return sha256(text_); }

private:
    using Ordinals = std::unordered_map<std::string, std::size_t>;

    void add_drawn(std::size_t ordinal) { text_.append(1, '#').append(std::to_string(ordinal)).append(1, ':'); }

    bool add_ordinal(const Ordinals* ordinals, const Value& value) {
        if (ordinals == nullptr || !value) {
            return false;
        }
        const auto found = ordinals->find(*value);
        if (found != ordinals->end()) {
            add_drawn(found->second);
        }
        return found != ordinals->end();
    }

    const std::vector<const Ordinals*>& ordinals_of(const Table& table) {
        std::vector<const Ordinals*>& ordinals = by_column_[&table];
        while (ordinals.size() < table.columns.size()) {
            const auto found = drawn_.empty() ? drawn_.end() : drawn_.find(drawn_origin(table, ordinals.size()));
            ordinals.push_back(found != drawn_.end() ? &found->second : nullptr);
        }
        return ordinals;
    }

    std::string text_;
    std::unordered_map<const Column*, Ordinals> drawn_;
    std::unordered_map<const Table*, std::vector<const Ordinals*>> by_column_;
};

}  // namespace

std::string content_digest(const Work& work, const Changes& changes) {
    if (work.asked_digest) {
        return *work.asked_digest;
    }
    ContentWriter content{work.drawn};
    for (const Change& change : changes.aggregates) {
        const Entry& entry = *change.entry;
        content.add(entry.table->qualified);
        content.add(change.after ? "stored" : entry.use() == Use::edit ? "removed" : "adjusted");
        // In the change's record, a number that is yet to be taken has pushed the member's own value aside.
        const std::optional<Record> unnumbered = entry.numberings.empty() ? std::nullopt : entry.edited();
        change.after ? content.add(*entry.table, unnumbered ? *unnumbered : *change.after, entry.base())
                     : content.add(entry.key);
        for (const Adjustment& adjustment : entry.adjustments) {
            content.add(adjustment.column);
            content.add(adjustment.difference.str());
        }
        for (const Numbering& numbering : entry.numberings) {
            content.add(numbering.series);
        }
    }
    for (const Statement& statement : work.statements) {
        content.add(statement);
    }
    for (const auto& [name, message] : work.messages) {
        content.add("published");
        content.add(Statement{message.topic, {message.key, message.payload}});
    }
    return content.digest();
}

std::string settings_digest(const Work& work) {
    std::map<std::string, std::string_view> in_force;
    for (const auto& [name, value] : work.settings) {
        std::string lower = name;
        std::ranges::transform(name, lower.begin(), [](char letter) {
            return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
        });
        in_force[lower] = value;
    }
    ContentWriter content{work.drawn};
    for (const auto& [name, value] : in_force) {
        content.add(name);
        content.add(value);
    }
    return in_force.empty() ? "" : content.digest();
}

}  // namespace holdfast::detail
