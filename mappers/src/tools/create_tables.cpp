#include <holdfast/mappers/scaffold.hpp>
#include "model/relations.hpp"
#include "model/tenants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace holdfast::detail {
namespace {

struct SqlType {
    std::string_view name;
    std::string_view blank;  ///< A default, for a column that is mapped as having one.
};

SqlType sql_type(Family family) {
    static const std::map<Family, SqlType> types{{Family::boolean, {"boolean", "false"}},
                                                 {Family::int16, {"smallint", "0"}},
                                                 {Family::int32, {"integer", "0"}},
                                                 {Family::int64, {"bigint", "0"}},
                                                 {Family::float32, {"real", "0"}},
                                                 {Family::float64, {"double precision", "0"}},
                                                 {Family::decimal, {"numeric", "0"}},
                                                 {Family::text, {"text", "''"}},
                                                 {Family::bytes, {"bytea", "''"}},
                                                 {Family::uuid, {"uuid", "gen_random_uuid()"}},
                                                 {Family::json, {"jsonb", "'null'"}},
                                                 {Family::date, {"date", "current_date"}},
                                                 {Family::time, {"time", "localtime"}},
                                                 {Family::timestamp, {"timestamptz", "now()"}},
                                                 {Family::local_timestamp, {"timestamp", "(now() AT TIME ZONE 'UTC')"}},
                                                 {Family::interval, {"interval", "'0'"}}};
    return types.at(family);
}

bool is_whole(const ValueType& type) {
    return !type.array && type.family >= Family::int16 && type.family <= Family::int64;
}

bool is_moment(const ValueType& type) {
    return type.family == Family::timestamp || type.family == Family::local_timestamp;
}

/// The widest type among the column's members, unless its role needs another.
ValueType own_type(const TableDescription& table, std::size_t index) {
    const ColumnDescription& column = table.columns[index];
    ValueType type;
    for (const Binding& binding : column.bindings) {
        const ValueType& member = binding.access->type;
        if (type.family == Family::text || (member.family != Family::text && member.family > type.family)) {
            type.family = member.family;
        }
        type.array = type.array || member.array;
        type.nullable = type.nullable || binding.place.part || (member.nullable && column.role != Role::defaulted);
    }
    for (const Part& part : table.parts) {
        type.nullable = type.nullable || (part.discriminator == index && part.place.part);
    }
    type.nullable = type.nullable && !contains(table.key + table.link, index);
    switch (column.role) {
        case Role::version:
            return {is_whole(type) || is_moment(type) ? type.family : Family::int64};
        case Role::position:
            return {is_whole(type) ? type.family : Family::int32};
        case Role::created_at:
        case Role::modified_at:
            return {is_moment(type) ? type.family : Family::timestamp};
        case Role::deletion:
            return type.family == Family::boolean
                       ? ValueType{Family::boolean}
                       : ValueType{is_moment(type) ? type.family : Family::timestamp, false, true};
        case Role::created_by:
        case Role::modified_by:
            return {type.family, false, true};  // other writers name no user
        default:
            return type;
    }
}

bool begins_with(const Columns& columns, const Columns& start) {
    return columns.size() >= start.size() && std::is_permutation(start.begin(), start.end(), columns.begin());
}

class TablePrinter {
public:
    explicit TablePrinter(const Model& model) {
        // A table that is mapped twice is shaped by the mapping that writes it.
        for (const bool read_only : {false, true}) {
            for (const TableDescription& root : model.roots()) {
                if (root.read_only == read_only) {
                    gather(model, root);
                }
            }
        }
    }

    std::string print() const {
        std::set<std::string> schemas{"", "public"};
        std::string text;
        std::string foreign_keys;
        for (const TableDescription* table : tables_) {
            if (schemas.insert(table->name.schema).second) {
                text += fmt::format("CREATE SCHEMA IF NOT EXISTS {};\n\n", quote_identifier(table->name.schema));
            }
            if (shapes(table)) {
                text += create_table(*table);
            }
        }
        // These come last, so that tables can refer to each other; deferrable, so that new rows can.
        for (const Relation& reference : references_) {
            if (shapes(reference.table) && shapes(reference.target)) {
                foreign_keys += fmt::format("ALTER TABLE {} ADD {} DEFERRABLE;\n", quote_table(reference.table->name),
                                            foreign_key(reference));
            }
        }
        return foreign_keys.empty() && !text.empty() ? text.substr(0, text.size() - 1) : text + foreign_keys;
    }

private:
    void gather(const Model& model, const TableDescription& table) {
        tables_.push_back(&table);
        mappings_[quote_table(table.name)].push_back(&table);
        for (const ReferenceDescription& description : table.references) {
            Relation reference = reference_relation(model, table, description);
            if (std::ranges::none_of(references_, [&](const Relation& known) {
                    return known.table == reference.table && known.columns == reference.columns &&
                           known.target == reference.target;
                })) {
                references_.push_back(std::move(reference));
            }
        }
        for (const TableDescription& child : table.children) {
            links_.push_back(link_relation(child, table));
            gather(model, child);
        }
    }

    bool shapes(const TableDescription* table) const { return mappings_.at(quote_table(table->name)).front() == table; }

    std::vector<Relation> relations_from(const TableDescription& table) const {
        std::vector<Relation> found;
        for (const std::vector<Relation>* relations : {&links_, &references_}) {
            std::ranges::copy_if(*relations, std::back_inserter(found),
                                 [&](const Relation& relation) { return relation.table == &table; });
        }
        return found;
    }

    /// A link has no member, and a string can hold any key: both take the type of the column they point to.
    ValueType column_type(const TableDescription& table, std::size_t index, std::size_t steps = 0) const {
        ValueType type = own_type(table, index);
        for (const Relation& relation : relations_from(table)) {
            const auto place = std::ranges::find(relation.columns, index);
            if (place != relation.columns.end() && type.family == Family::text && steps < tables_.size()) {
                const auto at = static_cast<std::size_t>(place - relation.columns.begin());
                type.family = column_type(*relation.target, relation.target_columns[at], steps + 1).family;
            }
        }
        return type;
    }

    /// A lone integer key of its own, unless it is an element of `links`, which names a row elsewhere.
    bool is_identity(const TableDescription& table, std::size_t index) const {
        return without_tenant(table, table.key) == Columns{index} && is_whole(own_type(table, index)) &&
               !(table.collection && table.columns[index].bindings.front().path.front() == table.collection->member) &&
               std::ranges::none_of(relations_from(table),
                                    [&](const Relation& relation) { return contains(relation.columns, index); });
    }

    std::string column_text(const TableDescription& table, std::size_t index) const {
        const ColumnDescription& column = table.columns[index];
        const ValueType type = column_type(table, index);
        const SqlType sql = sql_type(type.family);
        // No insert fills a column that only a second, read-only mapping has.
        std::string text = fmt::format("{} {}{}{}", quote_identifier(column.name), sql.name, type.array ? "[]" : "",
                                       type.nullable || !shapes(&table) ? "" : " NOT NULL");
        if (shapes(&table) && is_identity(table, index)) {
            text += " GENERATED BY DEFAULT AS IDENTITY";
        } else if (column.role == Role::version && is_whole(type)) {
            text += " DEFAULT 1";
        } else if (column.role == Role::defaulted || (column.role == Role::deletion && !type.nullable) ||
                   (column.role >= Role::version && is_moment(type))) {
            text += fmt::format(" DEFAULT {}", type.array ? "'{}'" : sql.blank);
        }
        return text;
    }

    /// The primary key comes first. A child's includes its link, unless its own children name it by its key alone.
    std::vector<Columns> unique_keys(const TableDescription& table) const {
        if (table.keyless) {
            return {};
        }
        std::vector<Columns> keys;
        const auto add = [&](const Columns& key) {
            if (std::ranges::none_of(keys,
                                     [&](const Columns& known) { return std::ranges::is_permutation(known, key); })) {
                keys.push_back(key);
            }
        };
        for (const Relation& link : links_) {
            if (link.target == &table) {
                add(link.target_columns);
            }
        }
        if (table.collection && table.collection->single) {
            add(table.link);
        } else if (table.key.empty()) {
            throw UsageError{fmt::format("Cannot print the table {}: no key is mapped. Map one.", table.name.str())};
        } else if (keys.empty()) {
            add(table.link + without(table.key, table.link));
        }
        return keys;
    }

    static std::string foreign_key(const Relation& relation) {
        return fmt::format("FOREIGN KEY ({}) REFERENCES {} ({})", quoted_columns(*relation.table, relation.columns),
                           quote_table(relation.target->name),
                           quoted_columns(*relation.target, relation.target_columns));
    }

    std::string create_table(const TableDescription& table) const {
        const std::string name = quote_table(table.name);
        std::vector<std::string> lines;
        std::set<std::string> printed;
        for (const TableDescription* mapping : mappings_.at(name)) {
            for (std::size_t index = 0; index < mapping->columns.size(); ++index) {
                if (printed.insert(mapping->columns[index].name).second) {
                    lines.push_back(column_text(*mapping, index));
                }
            }
        }
        std::vector<Columns> indexed = unique_keys(table);
        for (const Columns& key : indexed) {
            lines.push_back(
                fmt::format("{} ({})", &key == indexed.data() ? "PRIMARY KEY" : "UNIQUE", quoted_columns(table, key)));
        }
        for (const Relation& link : links_) {
            if (link.table == &table && shapes(link.target)) {
                lines.push_back(foreign_key(link) + " ON DELETE CASCADE");
            }
        }
        std::string indexes;
        for (const Relation& relation : relations_from(table)) {
            if (std::ranges::none_of(indexed, [&](const Columns& key) { return begins_with(key, relation.columns); })) {
                indexes += fmt::format("CREATE INDEX ON {} ({});\n", name, quoted_columns(table, relation.columns));
                indexed.push_back(relation.columns);
            }
        }
        return fmt::format("CREATE TABLE {} (\n    {}\n);\n{}\n", name, fmt::join(lines, ",\n    "), indexes);
    }

    std::vector<const TableDescription*> tables_;
    std::map<std::string, std::vector<const TableDescription*>> mappings_;
    std::vector<Relation> links_;
    std::vector<Relation> references_;
};

}  // namespace
}  // namespace holdfast::detail

std::string holdfast::create_tables_sql(const Model& model) {
    Model linked = model;
    for (detail::TableDescription& root : linked.roots()) {
        detail::pass_tenant_down(root, [](const auto&...) { return true; });
    }
    return detail::TablePrinter{linked}.print();
}
