#include "tools/column_changes.hpp"

#include "model/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace holdfast::detail {
namespace {

constexpr std::string_view null_check_suffix = "filled";

/// The family of the member that has just this type's values. Text stands for all the others.
Family family_of_stored(const CatalogType& type) {
    static const std::map<std::string_view, Family> families{
        {"int2", Family::int16},     {"int4", Family::int32},      {"int8", Family::int64}, {"float4", Family::float32},
        {"float8", Family::float64}, {"numeric", Family::decimal}, {"date", Family::date}};
    const auto found = families.find(type.name);
    return found == families.end() ? Family::text : found->second;
}

bool keeps_every_value(Family from, Family to) {
    switch (from) {
        case Family::int16:
            return to > from && to <= Family::decimal;
        case Family::int32:
            return to > from && to <= Family::decimal && to != Family::float32;
        case Family::int64:
            return to == Family::decimal;
        case Family::float32:
            return to == Family::float64;
        case Family::date:
            return to == Family::local_timestamp;
        default:
            return false;
    }
}

/// A whole number holds such a column only until a value is too large, or has a fraction.
bool is_narrower(const ValueType& member, const CatalogColumn& column) {
    const Family stored = family_of_stored(column.type);
    if (!is_whole_number({member.family})) {
        return false;
    }
    return stored == Family::decimal ? column.declared_type.find(",0)") == std::string::npos
                                     : is_whole_number({stored}) && stored > member.family;
}

/// Whether its values name rows, so that none can be made up.
bool names_rows(const TablePlan& plan, const TableDescription& table, std::size_t index) {
    return contains(table.key + table.link, index) ||
           std::ranges::any_of(plan.relations_from(table),
                               [&](const Relation& relation) { return contains(relation.columns, index); });
}

bool is_set_by_holdfast(const ColumnDescription& column) {
    return column.role >= Role::position;
}

class ColumnChanges {
public:
    ColumnChanges(const TablePlan& plan, const TableDescription& table, const StoredTable& stored,
                  const InitialValues& initial, MigrationText& text)
        : plan_{plan},
          table_{table},
          stored_{stored},
          initial_{initial},
          text_{text},
          quoted_{quote_table(table.name)} {}

    std::set<std::string> write() {
        for (const TableDescription* mapping : plan_.mappings_of(table_)) {
            for (const ColumnDescription& column : mapping->columns) {
                mapped_.insert(column.name);
            }
        }
        std::set<std::string> seen;
        for (const TableDescription* mapping : plan_.mappings_of(table_)) {
            for (std::size_t index = 0; index < mapping->columns.size(); ++index) {
                const std::string& name = mapping->columns[index].name;
                if (!seen.insert(name).second) {
                    continue;
                }
                if (const CatalogColumn* column = stored_.column(name)) {
                    change_type(*mapping, index, *column);
                    change_rules(*mapping, index, *column);
                } else {
                    ask_about_rename(*mapping, index);
                    add(*mapping, index);
                }
            }
        }
        ask_about_unmapped();
        if (!widenings_.empty()) {
            text_.rewrites +=
                sql_comment(fmt::format("This rewrites {}, and keeps everyone out of it meanwhile. "
                                        "PostgreSQL has no other way to widen a column.",
                                        table_.name.str()));
            text_.rewrites += fmt::format("ALTER TABLE {} {};\n", quoted_, fmt::join(widenings_, ", "));
        }
        return nullable_;
    }

private:
    std::string subject(const std::string& column) const { return table_.name.str() + '.' + column; }

    void alter(const std::string& column, std::string_view action) {
        text_.columns += fmt::format("ALTER TABLE {} ALTER {} {};\n", quoted_, quote_identifier(column), action);
    }

    /// A constant default fills the old rows at once, and stays for the running code, which does not know the column.
    void add(const TableDescription& mapping, std::size_t index) {
        const ColumnDescription& description = mapping.columns[index];
        PlannedColumn column = plan_.column(mapping, index);
        const bool is_name = names_rows(plan_, mapping, index);
        column.identity = false;
        std::string later_default;
        if (description.role == Role::defaulted) {
            // A random default would rewrite the table. The member is an optional, and can do without.
            if (!column.required || is_name || column.type.family == Family::uuid) {
                later_default = std::exchange(column.default_sql, {});
                column.required = false;
            }
        } else if (column.default_sql.empty() && (column.required || needs_value(mapping, description))) {
            const auto initial = initial_.find(&description);
            if (description.role == Role::position) {
                column.default_sql = "0";
            } else if (!is_name && initial != initial_.end() && !is_in_stored_part(mapping, description)) {
                column.default_sql = is_whole_number(column.type) ? initial->second : sql_literal(initial->second);
            } else if (column.required || is_in_stored_part(mapping, description)) {
                text_.decide(fmt::format("which value {} has in the old rows{}. It is added empty, so fill it in{}.",
                                         subject(description.name), column.required ? "" : " that need one",
                                         column.required ? ", and then ask for the next migration" : ""));
                column.required = false;
            }
        }
        if (!column.required) {
            nullable_.insert(description.name);
        }
        text_.columns += fmt::format("ALTER TABLE {} ADD {};\n", quoted_, column_text(description.name, column));
        if (!later_default.empty()) {
            alter(description.name, "SET DEFAULT " + later_default);
        }
    }

    /// Whether an old row could fail to load with a NULL there, though the column allows it.
    bool needs_value(const TableDescription& mapping, const ColumnDescription& column) const {
        return std::ranges::any_of(column.bindings, [&](const Binding& binding) {
            if (is_set_by_holdfast(column) && is_moment(binding.access->type)) {
                return false;  // a time in the mark of soft deletion would remove every row
            }
            const std::optional<std::size_t>& part = binding.place.part;
            return !binding.access->type.nullable &&
                   (!part || mapping.parts[*part].discriminator || is_in_stored_part(mapping, column));
        });
    }

    /// Whether it joins an optional value or a subtype that only some of the old rows have.
    bool is_in_stored_part(const TableDescription& mapping, const ColumnDescription& column) const {
        const std::optional<std::size_t> part = column.bindings.empty() ? std::nullopt : column.bindings[0].place.part;
        if (!part) {
            return false;
        }
        if (const std::optional<std::size_t>& discriminator = mapping.parts[*part].discriminator) {
            return stored_.column(mapping.columns[*discriminator].name) != nullptr;
        }
        return std::ranges::any_of(mapping.columns, [&](const ColumnDescription& other) {
            return !other.bindings.empty() && other.bindings[0].place.part == part &&
                   stored_.column(other.name) != nullptr;
        });
    }

    void change_type(const TableDescription& mapping, std::size_t index, const CatalogColumn& stored) {
        const ColumnDescription& description = mapping.columns[index];
        const PlannedColumn column = plan_.column(mapping, index);
        const std::string wanted = sql_type_name(column.type);
        const std::string change = fmt::format("ALTER {} TYPE {}", quote_identifier(stored.name), wanted);
        if (is_widened(plan_, mapping, index, stored_)) {
            widenings_.push_back(change);
            // A serial's sequence does not follow its column, as an identity's does.
            if (!stored.sequence.empty() && stored.volatile_default && column.type.family == Family::int64) {
                text_.columns += fmt::format("ALTER SEQUENCE {} AS bigint;\n", stored.sequence);
            }
            return;
        }
        if (is_set_by_holdfast(description) || description.bindings.empty()) {
            return;
        }
        CatalogType type = stored.type;
        type.name = type.name == "money" ? "numeric" : type.name;
        const bool is_held = std::ranges::all_of(
            description.bindings, [&](const Binding& binding) { return holds(binding.access->type, type); });
        if (!is_held || (column.type.family != Family::text && is_narrower(column.type, stored))) {
            text_.decide(fmt::format(
                "{} is {}, and its member {}. Change the member or, if every value converts, rewrite the table with: "
                "ALTER TABLE {} {} USING {}::{}",
                subject(stored.name), stored.declared_type,
                is_held ? "is too narrow for some of its values" : "cannot hold that", quoted_, change,
                quote_identifier(stored.name), wanted));
        }
    }

    void change_rules(const TableDescription& mapping, std::size_t index, const CatalogColumn& stored) {
        const ColumnDescription& description = mapping.columns[index];
        const PlannedColumn column = plan_.column(mapping, index);
        bool nullable = stored.nullable;
        const bool is_bare_link = contains(mapping.link, index) && index != mapping.tenant;
        if (plan_.is_read_only(mapping) || stored.generated || is_bare_link || is_set_by_holdfast(description)) {
            // These work either way.
        } else if (description.role == Role::defaulted) {
            if (!stored.has_default && !stored_.decides_inserts) {
                alter(stored.name, "SET DEFAULT " + column.default_sql);
            }
        } else if (column.required && nullable) {
            require(stored.name);
            nullable = false;
        } else if (!column.required && !nullable && stored.sequence.empty() && !is_in_primary_key(stored.name)) {
            alter(stored.name, "DROP NOT NULL");
            nullable = true;
        }
        if (nullable) {
            nullable_.insert(stored.name);
        }
    }

    bool is_in_primary_key(const std::string& column) const {
        return std::ranges::any_of(stored_.uniques, [&](const CatalogUnique& unique) {
            return unique.primary && std::ranges::count(unique.columns, column) > 0;
        });
    }

    /// A valid CHECK spares SET NOT NULL its scan. While it is not valid it would refuse updates of rows with a NULL.
    void require(const std::string& column) {
        const std::string quoted = quote_identifier(column);
        const auto step = [&](const std::string& action) {
            text_.requirements += fmt::format("ALTER TABLE {} {};\n", quoted_, action);
        };
        text_.null_tests += fmt::format(
            "    IF EXISTS (SELECT FROM {} WHERE {} IS NULL) THEN\n        RAISE USING MESSAGE = {};\n    END IF;\n",
            quoted_, quoted, sql_literal(fmt::format("Fill in the NULLs of {} first", subject(column))));
        text_.requirements +=
            sql_comment(fmt::format("Run this once no running code leaves {} NULL.", subject(column)));
        const auto found = stored_.null_checks.find(column);
        const bool is_new = found == stored_.null_checks.end();
        const std::string check =
            is_new ? text_.new_name(stored_.name.table, {column}, null_check_suffix) : quote_identifier(found->second);
        if (is_new) {
            step(fmt::format("ADD CONSTRAINT {} CHECK ({} IS NOT NULL) NOT VALID", check, quoted));
        }
        step("VALIDATE CONSTRAINT " + check);
        step(fmt::format("ALTER {} SET NOT NULL", quoted));
        if (is_new || found->second.ends_with(fmt::format("_{}", null_check_suffix))) {
            step("DROP CONSTRAINT " + check);
        }
    }

    void ask_about_rename(const TableDescription& mapping, std::size_t index) {
        const ColumnDescription& description = mapping.columns[index];
        const ValueType type = plan_.column(mapping, index).type;
        Names candidates;
        for (const CatalogColumn& old : stored_.columns) {
            const bool is_text = (old.type.category == 'S' || old.type.category == 'E') && old.type.array == type.array;
            if (!mapped_.contains(old.name) && (type.family == Family::text ? is_text : holds(type, old.type))) {
                candidates.push_back(old.name);
            }
        }
        if (!candidates.empty()) {
            text_.decide(fmt::format(
                "whether {} is a new name for {}, which the model does not map. It is added as a new column. If it is "
                "the same, copy the values over or, with no code running, rename the old column instead.",
                subject(description.name), fmt::join(candidates, " or ")));
        }
    }

    void ask_about_unmapped() {
        if (plan_.is_read_only(table_) || stored_.decides_inserts) {
            return;
        }
        for (const CatalogColumn& old : stored_.columns) {
            if (!old.nullable && !old.has_default &&
                std::ranges::count(table_.columns, old.name, &ColumnDescription::name) == 0) {
                text_.decide(
                    fmt::format("the model does not write {}, which needs a value, so it cannot add a row. "
                                "Map it, give it a default, or run: ALTER TABLE {} ALTER {} DROP NOT NULL",
                                subject(old.name), quoted_, quote_identifier(old.name)));
            }
        }
    }

    const TablePlan& plan_;
    const TableDescription& table_;
    const StoredTable& stored_;
    const InitialValues& initial_;
    MigrationText& text_;
    std::string quoted_;
    std::set<std::string> mapped_;
    std::set<std::string> nullable_;
    Names widenings_;
};

}  // namespace

bool is_widened(const TablePlan& plan, const TableDescription& table, std::size_t index, const StoredTable& stored) {
    const ColumnDescription& description = table.columns[index];
    const CatalogColumn* column = stored.column(description.name);
    const ValueType type = plan.column(table, index).type;
    if (column == nullptr || column->type.array != type.array ||
        !keeps_every_value(family_of_stored(column->type), type.family)) {
        return false;
    }
    // Foreign keys and sequences work between integers of any width, but not beyond. A domain would lose its checks.
    const bool stays_whole = names_rows(plan, table, index) || !column->sequence.empty();
    constexpr std::array<std::string_view, 5> plain{"smallint", "integer", "bigint", "real", "date"};
    const std::string_view declared =
        std::string_view{column->declared_type}.substr(0, column->declared_type.find('['));
    return !plan.is_read_only(table) && !stored.is_view() && !is_set_by_holdfast(description) &&
           (is_whole_number(type) || !stays_whole) && std::ranges::count(plain, declared) > 0 &&
           std::ranges::count(stored.partition_columns, column->name) == 0;
}

std::set<std::string> change_columns(const TablePlan& plan, const TableDescription& table, const StoredTable& stored,
                                     const InitialValues& initial, MigrationText& text) {
    return ColumnChanges{plan, table, stored, initial, text}.write();
}

}  // namespace holdfast::detail
