#include "tools/create_tables.hpp"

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
            return {is_whole_number(type) || is_moment(type) ? type.family : Family::int64};
        case Role::position:
            return {is_whole_number(type) ? type.family : Family::int32};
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

}  // namespace

bool is_whole_number(const ValueType& type) {
    return !type.array && type.family >= Family::int16 && type.family <= Family::int64;
}

std::string sql_type_name(const ValueType& type) {
    return fmt::format("{}{}", sql_type(type.family).name, type.array ? "[]" : "");
}

bool is_moment(const ValueType& type) {
    return type.family == Family::timestamp || type.family == Family::local_timestamp;
}

TablePlan::TablePlan(const Model& model) {
    // A table that is mapped twice is shaped by the mapping that writes it.
    for (const bool read_only : {false, true}) {
        for (const TableDescription& root : model.roots()) {
            if (root.read_only == read_only) {
                gather(model, root, root);
            }
        }
    }
}

void TablePlan::gather(const Model& model, const TableDescription& table, const TableDescription& root) {
    tables_.push_back(&table);
    roots_[&table] = &root;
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
        gather(model, child, root);
    }
}

const std::vector<const TableDescription*>& TablePlan::mappings_of(const TableDescription& table) const {
    return mappings_.at(quote_table(table.name));
}

bool TablePlan::is_read_only(const TableDescription& table) const {
    return roots_.at(&table)->read_only;
}

std::vector<Relation> TablePlan::relations_from(const TableDescription& table) const {
    std::vector<Relation> found;
    for (const std::vector<Relation>* relations : {&links_, &references_}) {
        std::ranges::copy_if(*relations, std::back_inserter(found),
                             [&](const Relation& relation) { return relation.table == &table; });
    }
    return found;
}

/// A link has no member, and a string can hold any key: both take the type of the column they point to.
PlannedColumn TablePlan::typed_column(const TableDescription& table, std::size_t index, std::size_t steps) const {
    PlannedColumn column{own_type(table, index), {}};
    const bool follows = column.type.family == Family::text && steps < tables_.size();
    for (const Relation& relation : follows ? relations_from(table) : std::vector<Relation>{}) {
        if (const auto place = std::ranges::find(relation.columns, index); place != relation.columns.end()) {
            const std::size_t at = relation.target_columns[static_cast<std::size_t>(place - relation.columns.begin())];
            if (relation.target == &table && at == index) {  // the tenant, in a reference to the same table
                continue;
            }
            PlannedColumn target = typed_column(*relation.target, at, steps + 1);
            column.type.family = target.type.family;
            column.sql_type = std::move(target.sql_type);
            break;
        }
    }
    if (const auto fixed = fixed_.find(&table.columns[index]); fixed != fixed_.end()) {
        column.sql_type = fixed->second;
    } else if (column.sql_type.empty()) {
        column.sql_type = sql_type_name(column.type);
    }
    return column;
}

/// A lone integer key of its own, unless it is an element of `links`, which names a row elsewhere.
bool TablePlan::is_identity(const TableDescription& table, std::size_t index) const {
    return without_tenant(table, table.key) == Columns{index} && is_whole_number(own_type(table, index)) &&
           !(table.collection && table.columns[index].bindings.front().path.front() == table.collection->member) &&
           std::ranges::none_of(relations_from(table),
                                [&](const Relation& relation) { return contains(relation.columns, index); });
}

PlannedColumn TablePlan::column(const TableDescription& table, std::size_t index) const {
    const Role role = table.columns[index].role;
    PlannedColumn column = typed_column(table, index, 0);
    // No insert fills a column that only a second, read-only mapping has.
    column.required = !column.type.nullable && shapes(&table);
    if (shapes(&table) && is_identity(table, index)) {
        column.identity = true;
    } else if (role == Role::version && is_whole_number(column.type)) {
        column.default_sql = "1";
    } else if (role == Role::defaulted || (role > Role::position && !column.type.nullable)) {
        column.default_sql = column.type.array ? "'{}'" : sql_type(column.type.family).blank;
    }
    return column;
}

std::vector<Columns> TablePlan::unique_keys(const TableDescription& table) const {
    if (table.keyless) {
        return {};
    }
    std::vector<Columns> keys;
    const auto add = [&](const Columns& key) {
        if (std::ranges::none_of(keys, [&](const Columns& known) { return std::ranges::is_permutation(known, key); })) {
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

/// A reference is deferrable, so that new rows can refer to each other.
std::string TablePlan::foreign_key(const Relation& relation) const {
    if (!shapes(relation.table) || !shapes(relation.target)) {
        return {};
    }
    const bool is_link = relation.table->collection && relation.columns == relation.table->link &&
                         std::ranges::any_of(relation.target->children,
                                             [&](const TableDescription& child) { return &child == relation.table; });
    return fmt::format("FOREIGN KEY ({}) REFERENCES {} ({}) {}", quoted_columns(*relation.table, relation.columns),
                       quote_table(relation.target->name), quoted_columns(*relation.target, relation.target_columns),
                       is_link ? "ON DELETE CASCADE" : "DEFERRABLE");
}

std::string TablePlan::create_table(const TableDescription& table, bool linked) const {
    const std::string name = quote_table(table.name);
    std::vector<std::string> lines;
    std::set<std::string> printed;
    for (const TableDescription* mapping : mappings_of(table)) {
        for (std::size_t index = 0; index < mapping->columns.size(); ++index) {
            if (printed.insert(mapping->columns[index].name).second) {
                lines.push_back(column_text(mapping->columns[index].name, column(*mapping, index)));
            }
        }
    }
    std::vector<Columns> indexed = unique_keys(table);
    for (const Columns& key : indexed) {
        lines.push_back(
            fmt::format("{} ({})", &key == indexed.data() ? "PRIMARY KEY" : "UNIQUE", quoted_columns(table, key)));
    }
    const std::vector<Relation> relations = relations_from(table);
    if (table.collection && linked && shapes(relations.front().target)) {
        lines.push_back(foreign_key(relations.front()));
    }
    std::string indexes;
    for (const Relation& relation : relations) {
        if (std::ranges::none_of(indexed, [&](const Columns& key) { return begins_with(key, relation.columns); })) {
            indexes += fmt::format("CREATE INDEX ON {} ({});\n", name, quoted_columns(table, relation.columns));
            indexed.push_back(relation.columns);
        }
    }
    return fmt::format("CREATE TABLE {} (\n    {}\n);\n{}\n", name, fmt::join(lines, ",\n    "), indexes);
}

std::string column_text(const std::string& name, const PlannedColumn& column) {
    return fmt::format("{} {}{}{}{}{}", quote_identifier(name), column.sql_type, column.required ? " NOT NULL" : "",
                       column.identity ? " GENERATED BY DEFAULT AS IDENTITY" : "",
                       column.default_sql.empty() ? "" : " DEFAULT ", column.default_sql);
}

}  // namespace holdfast::detail
