#include "model/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace holdfast::detail {
namespace {

Kind kind_of(const CatalogType& type) {
    static const std::map<std::string_view, Kind> kinds{
        {"int2", Kind::integer},          {"int4", Kind::integer},
        {"int8", Kind::integer},          {"numeric", Kind::decimal},
        {"float4", Kind::floating},       {"float8", Kind::floating},
        {"bool", Kind::boolean},          {"text", Kind::text},
        {"varchar", Kind::text},          {"uuid", Kind::uuid},
        {"bpchar", Kind::padded_text},    {"date", Kind::date},
        {"timestamptz", Kind::timestamp}, {"timestamp", Kind::local_timestamp}};
    const auto found = kinds.find(type.name);
    return type.array || found == kinds.end() ? Kind::other : found->second;
}

bool is_stored_as_sent(const Column& column) {
    if (column.kind == Kind::floating) {
        return column.catalog.type.name == "float8" &&
               std::all_of(column.bindings.begin(), column.bindings.end(),
                           [](const Binding& binding) { return binding.access->type.family == Family::float64; });
    }
    return column.kind == Kind::integer || column.kind == Kind::text || column.kind == Kind::boolean;
}

/// The text of money depends on `lc_monetary`, so only a member that is text sees it.
void treat_money_as_numeric(Column& column) {
    CatalogType& type = column.catalog.type;
    column.money = type.name == "money" && std::ranges::none_of(column.bindings, [](const Binding& binding) {
                       return binding.access->type.family == Family::text;
                   });
    if (column.money) {
        type.name = "numeric";
        type.nameable = true;
        type.sql = quote_table({"pg_catalog", type.array ? "_numeric" : "numeric"});
    }
}

bool has_one_spelling(const CatalogColumn& column) {
    const CatalogType& type = column.type;
    return column.deterministic && !type.array && kind_of(type) != Kind::floating && type.name != "citext" &&
           type.name != "interval" && type.name != "jsonb";
}

/// Whether two sessions can print one value differently, in a way that `key_part` does not undo.
bool depends_on_session(const CatalogType& type) {
    const auto depends = [](const std::string& name) { return name == "money" || name.starts_with("reg"); };
    const auto has = [&](std::string_view name) { return std::ranges::count(type.parts, name) > 0; };
    return (depends(type.name) && type.sql.starts_with(R"("pg_catalog".)")) ||
           std::ranges::any_of(type.parts, depends) || (has("timestamptz") && has("record"));
}

/// The text of a member that was value-initialised. A string's is empty, which always counts as unset.
std::string unset_value(const Column& column) {
    switch (column.bindings.front().access->type.family) {
        case Family::int16:
        case Family::int32:
        case Family::int64:
        case Family::decimal:
            return "0";
        case Family::uuid:
            return *to_value(Uuid{});
        case Family::date:
            return *to_value(Date{});
        case Family::timestamp:
            return *to_value(Timestamp{});
        case Family::local_timestamp:
            return *to_value(LocalTimestamp{});
        case Family::bytes:
            return *to_value(Bytes{});
        default:
            return column.catalog.sequence.empty() ? "" : "0";
    }
}

/// A default that is NULL, or is itself the unset value, has nothing to give.
bool gives_keys(const CatalogColumn& column) {
    const std::string& text = column.default_sql;
    return !column.sequence.empty() ||
           !(text.empty() || text.starts_with("(0)::") || text.starts_with("(''::") || text.starts_with("(NULL::"));
}

/// What the column's role needs, if the column is not that.
std::string_view unmet_need(const Table& table, const Column& column) {
    const bool integer = column.kind == Kind::integer;
    const bool timestamp = column.kind == Kind::timestamp || column.kind == Kind::local_timestamp;
    const bool root = table.parent == nullptr;
    switch (column.role) {
        case Role::version:
            return root && (integer || timestamp) ? "" : "a version is an integer or timestamp column of a root";
        case Role::counter:
            return root && (integer || column.kind == Kind::decimal)
                       ? ""
                       : "a counter is an integer or numeric column of a root";
        case Role::position:
            return !root && integer ? "" : "a position is an integer column of a child";
        case Role::deletion:
            return !column.computed && (column.kind == Kind::boolean || (timestamp && column.catalog.nullable))
                       ? ""
                       : "soft deletion needs a boolean or a nullable timestamp that Holdfast can set";
        case Role::created_at:
        case Role::modified_at:
            return timestamp ? "" : "a time stamp is a timestamp column";
        case Role::defaulted:
            return column.catalog.has_default || table.decides_inserts ? ""
                                                                       : "it is mapped as defaulted but has no default";
        default:
            return "";
    }
}

void check_column(const Table& table, std::size_t index, Mismatches& mismatches) {
    const Column& column = table.columns[index];
    const auto mismatch = [&](std::string_view why) {
        mismatches.push_back(fmt::format("{}.{} ({}): {}", table.name, column.name, column.catalog.declared_type, why));
    };
    const std::vector<Binding>& bindings = column.bindings;
    if (!std::all_of(bindings.begin(), bindings.end(),
                     [&](const Binding& binding) { return holds(binding.access->type, column.catalog.type); })) {
        mismatch("its member's type does not hold this type exactly");
    }
    if (bindings.size() > 1 && !std::all_of(bindings.begin(), bindings.end(), [&](const Binding& binding) {
            return binding.place.part && table.description->parts[*binding.place.part].discriminator;
        })) {
        mismatch("it is mapped to more than one member");
    }
    if (const std::string_view need = unmet_need(table, column); !need.empty()) {
        mismatch(need);
    }
    if (column.derived && (column.computed || column.role != Role::data || contains(table.description->key, index) ||
                           contains(table.link(), index))) {
        mismatch("a derived column is an ordinary one: no key, and not set by Holdfast or the database");
    }
    if (column.derived &&
        std::ranges::count(table.description->derivations, index, &Derivation::column) < std::ssize(bindings)) {
        mismatch("it is derived in some of the subtypes that share it, but not in all");
    }
    if (contains(table.description->key, index) || contains(table.link(), index)) {
        if (!has_one_spelling(column.catalog)) {
            mismatch("it cannot be a key, since equal values of it can be spelled differently");
        }
        // The key's text names the row's offline lock.
        const TableDescription& root = *table.root->description;
        if (depends_on_session(column.catalog.type) && !root.read_only &&
            (!table.root->is_view || root.locking != Locking::optimistic)) {
            mismatch("it cannot be a key, since its text depends on the session's settings");
        }
        if (column.managed() || column.role != Role::data) {
            mismatch("it cannot be a key, since its value is not known before the commit");
        }
    }
}

}  // namespace

bool holds(const ValueType& member, const CatalogType& column) {
    if (member.family == Family::text && !member.array) {
        return true;
    }
    const auto is = [&](auto... names) { return member.array == column.array && ((column.name == names) || ...); };
    switch (member.family) {
        case Family::boolean:
            return is("bool");
        case Family::int16:
        case Family::int32:
        case Family::int64:
        case Family::decimal:
            return is("int2", "int4", "int8", "oid", "numeric");
        case Family::float32:
            return is("float4");
        case Family::float64:
            return is("float8");
        case Family::text:
            return column.array;
        case Family::bytes:
            return is("bytea");
        case Family::uuid:
            return is("uuid");
        case Family::json:
            return is("json", "jsonb");
        case Family::date:
            return is("date");
        case Family::time:
            return is("time");
        case Family::timestamp:
            return is("timestamptz", "timestamp");
        case Family::local_timestamp:
            return is("timestamp");
        case Family::interval:
            return is("interval");
    }
    return false;
}

bool can_be_key(const CatalogColumn& column) {
    return has_one_spelling(column) && (column.type.name == "money" || !depends_on_session(column.type));
}

void resolve_columns(Table& table, const CatalogTable& catalog, Mismatches& mismatches) {
    for (const ColumnDescription& description : table.description->columns) {
        const std::size_t index = table.columns.size();
        Column& column = table.columns.emplace_back(Column{description});
        try {
            column.quoted = quote_identifier(column.name);
        } catch (const UsageError& error) {
            mismatches.push_back(fmt::format("{}: {}", table.name, error.what()));
            continue;
        }
        const auto found = std::find_if(catalog.columns.begin(), catalog.columns.end(),
                                        [&](const CatalogColumn& candidate) { return candidate.name == column.name; });
        if (found == catalog.columns.end()) {
            mismatches.push_back(fmt::format("{}.{}: there is no such column", table.name, column.name));
            continue;
        }
        const bool linked = contains(table.link(), index);
        const bool own_key = contains(table.description->key, index) && !linked;
        column.catalog = *found;
        treat_money_as_numeric(column);
        const CatalogType& type = column.catalog.type;
        column.kind = kind_of(type);
        // As bigint, a number too large for the column finds no row rather than failing the statement.
        column.cast = column.kind == Kind::integer ? "int8" : type.sql;
        column.row_type = type.nameable ? "" : table.quoted;
        column.zoned = type.category == 'R' && !type.array && type.parts == std::vector<std::string>{"timestamptz"};
        column.drawn = own_key && index != table.description->tenant && gives_keys(*found);
        column.unset = column.drawn ? unset_value(column) : "";
        column.computed = found->generated || (found->always_identity && !own_key && !linked);
        column.stored_as_sent = is_stored_as_sent(column);
        table.deletion = column.role == Role::deletion ? index : table.deletion;
        check_column(table, index, mismatches);
    }
}

}  // namespace holdfast::detail
