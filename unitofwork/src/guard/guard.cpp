#include <holdfast/unitofwork/guard.hpp>
#include "locks/gates.hpp"
#include "locks/scope_gates.hpp"
#include "model/duties.hpp"
#include "model/relations.hpp"
#include "model/tenants.hpp"

#include "guard/guard_routines.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace holdfast::detail::guard {
namespace {

std::string dollar_quoted(const std::string& text) {
    std::string tag = "$guard$";
    while (text.find(tag) != std::string::npos) {
        tag.insert(1, "_");
    }
    return tag + text + tag;
}

std::string regclass_of(const TableDescription& table) {
    return sql_literal(quote_table(table.name));
}

Columns columns_in_role(const TableDescription& table, Role role) {
    Columns columns;
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        if (table.columns[index].role == role) {
            columns.push_back(index);
        }
    }
    return columns;
}

std::string joined(const Relation& relation, const std::string& alias, const std::string& target_alias) {
    return fmt::format("({}) = ({})", quoted_columns(*relation.target, relation.target_columns, target_alias + '.'),
                       quoted_columns(*relation.table, relation.columns, alias + '.'));
}

/// The key of the row `alias`, spelled as `key_of` spells it.
std::string spelled_key(const TableDescription& table, std::string_view alias) {
    std::vector<std::string> parts;
    for (const std::size_t column : table.key) {
        parts.push_back(fmt::format("holdfast.key_part({}.{})", alias, quote_identifier(table.columns[column].name)));
    }
    return parts.size() == 1 ? parts.front() : fmt::format("ARRAY[{}]::text", fmt::join(parts, ", "));
}

std::string if_it_has_tenant(const TableDescription& table, const std::string& statement) {
    constexpr std::string_view text =
        "BEGIN IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = {}::regclass AND attname = {}) THEN{}END IF; END";
    return fmt::format("\nDO {};\n",
                       dollar_quoted(fmt::format(text, regclass_of(table),
                                                 sql_literal(table.columns[table.tenant.value()].name), statement)));
}

/// Writes the PL/pgSQL for the tables of one aggregate. In it `written` is the old or the new row, `root` is that
/// row's root, and `t0` is the root's table.
class AggregateGuard {
public:
    AggregateGuard(const Model& model, const TableDescription& root)
        : root_{&root},
          table_{quote_table(root.name)},
          itself_{&root, root.key, &root, root.key},
          scopes_{scopes_of(root)} {
        if (const Columns version = columns_in_role(root, Role::version); !version.empty()) {
            version_ = quote_identifier(root.columns[version.front()].name);
        }
        for (const ReferenceDescription& reference : root.references) {
            if (reference.locks) {
                owner_ = reference_relation(model, root, reference);
            }
        }
    }

    /// `path` leads from the root down to `table`. With a `depth`, they are only for the tables at or below one of that
    /// depth which turns out to have the tenant's column.
    std::string calls(const TableDescription& table, std::size_t depth, const std::vector<Relation>& path = {}) const {
        std::vector<std::string> counters;
        for (const std::size_t column : columns_in_role(table, Role::counter)) {
            counters.push_back(table.columns[column].name);
        }
        const bool versioned = path.empty() && !version_.empty() && !root_->immutable;
        // An update that changes nothing would still make an immutable row look new.
        std::string text =
            fmt::format("\nCALL holdfast.guard({}, {}, {}, {}, {}, {});\n", regclass_of(table), regclass_of(*root_),
                        root_->immutable ? "NULL" : sql_literal(*to_value(counters)), versioned,
                        dollar_quoted(scope_gates(path)), dollar_quoted(body(path, versioned)));
        if (depth > 0) {
            text = depth <= path.size() ? if_it_has_tenant(*path[depth - 1].table, text) : "";
        }
        for (const TableDescription& child : table.children) {
            std::vector<Relation> longer = path;
            longer.push_back(link_relation(child, table));
            text += calls(child, depth, longer);
        }
        return text;
    }

private:
    /// It runs first, since a change to a counter alone needs the gates too. Its first branch never runs: it
    /// names the scopes, so that Holdfast can tell which ones an installed guard knows.
    std::string scope_gates(const std::vector<Relation>& path) const {
        constexpr std::string_view for_rows = R"(
    ELSIF TG_LEVEL = 'ROW' AND TG_WHEN = 'AFTER' THEN
        IF TG_OP <> 'INSERT' THEN{}
        END IF;
        IF TG_OP <> 'DELETE' THEN{}
        END IF;)";
        std::string text;
        for (const Columns& scope : scopes_) {
            text += fmt::format("\n    PERFORM {};", dollar_quoted(scope_duty(*root_, scope)));
        }
        return text.empty() ? text
                            : fmt::format(
                                  "\n    IF false THEN{}\n    ELSIF TG_OP = 'TRUNCATE' THEN\n        PERFORM "
                                  "pg_advisory_xact_lock({});{}\n    END IF;",
                                  text, all_scopes_gate_sql(root_oid()),
                                  path.empty() ? fmt::format(for_rows, pass_scopes("OLD"), pass_scopes("NEW")) : "");
    }

    std::string pass_scopes(std::string_view row) const {
        Terms gates;
        for (const Columns& scope : scopes_) {
            Terms values;
            for (const std::size_t column : scope) {
                values.push_back(fmt::format("{}.{}", row, quote_identifier(root_->columns[column].name)));
            }
            gates.push_back(scope_gate_sql(*root_, scope, values, root_oid()));
        }
        return gates.empty() ? ""
                             : fmt::format("\n        PERFORM holdfast.pass_scopes({}, ARRAY[{}]);",
                                           all_scopes_gate_sql(root_oid()), listed(gates));
    }

    std::string root_oid() const { return regclass_of(*root_) + "::regclass::oid::int8"; }

    std::string body(const std::vector<Relation>& path, bool versioned) const {
        constexpr std::string_view frame = R"(
    IF TG_OP = 'TRUNCATE' THEN{}
        RETURN NULL;
    END IF;{}
    FOR side IN 1 .. 2 LOOP
        CONTINUE WHEN TG_OP = (ARRAY['INSERT', 'DELETE'])[side];
        IF side = 1 THEN written := OLD; ELSE written := NEW; END IF;{}{}{}
    END LOOP;)";
        return fmt::format(frame, on_truncate(path), path.empty() ? on_root_change(versioned) : "",
                           path.empty() ? "\n        root := written;" : hold_root(path), check_lock(),
                           path.empty() ? "" : pass_scopes("root") + on_child_change());
    }

    std::string on_root_change(bool versioned) const {
        constexpr std::string_view move_version = R"(
    IF TG_WHEN = 'BEFORE' THEN
        IF (NEW.{0} > OLD.{0}) IS NOT TRUE THEN
            NEW.{0} := holdfast.next_version(OLD.{0});
        END IF;
        RETURN NEW;
    END IF;)";
        constexpr std::string_view refuse_change = R"(
    IF TG_OP <> 'INSERT' THEN
        PERFORM holdfast.require_new({}, OLD.xmin);
    END IF;)";
        return root_->immutable ? fmt::format(refuse_change, regclass_of(*root_))
               : versioned      ? fmt::format(move_version, version_)
                                : "";
    }

    /// The lock is taken in one statement and the root is looked up again in the next, since a row between the two
    /// may have moved to another root meanwhile. With no root left, its removal has been checked.
    std::string hold_root(const std::vector<Relation>& path) const {
        constexpr std::string_view text = R"(
        CONTINUE WHEN NOT holdfast.first_sight(ROW(TG_RELID, {link})::text);
        held := NULL;
        LOOP
            SELECT {wanted} INTO root FROM {root} t0{joins} WHERE {parent};
            EXIT WHEN NOT FOUND OR root::text = held;
            held := root::text;
            PERFORM FROM {root} t0 WHERE {same} FOR NO KEY UPDATE;
        END LOOP;
        CONTINUE WHEN NOT FOUND;)";
        const Relation& last = path.back();
        Columns wanted = root_->key + without(owner_ ? owner_->columns : Columns{}, root_->key);
        for (const Columns& scope : scopes_) {
            wanted = wanted + without(scope, wanted);
        }
        return fmt::format(text, fmt::arg("link", quoted_columns(*last.table, last.columns, "written.")),
                           fmt::arg("wanted", quoted_columns(*root_, wanted, "t0.")), fmt::arg("root", table_),
                           fmt::arg("joins", joins_down(path, path.size() - 1)),
                           fmt::arg("parent", joined(last, "written", fmt::format("t{}", path.size() - 1))),
                           fmt::arg("same", joined(itself_, "root", "t0")));
    }

    static std::string joins_down(const std::vector<Relation>& path, std::size_t depth) {
        std::string joins;
        for (std::size_t level = 0; level < depth; ++level) {
            const std::string alias = fmt::format("t{}", level + 1);
            joins += fmt::format(" JOIN {} {} ON {}", quote_table(path[level].table->name), alias,
                                 joined(path[level], alias, fmt::format("t{}", level)));
        }
        return joins;
    }

    /// Whoever takes an offline lock holds its row or its table's gate meanwhile, so a check after both misses none.
    std::string check_lock() const {
        constexpr std::string_view with_owner = R"(
        PERFORM pg_advisory_xact_lock_shared({5}, {3}::regclass::oid::int4);
        SELECT {0} INTO held FROM {1} o WHERE {2} FOR NO KEY UPDATE;
        IF FOUND THEN
            PERFORM holdfast.require_unlocked({3}, held);
        END IF;
        {4})";
        const std::string own =
            fmt::format("PERFORM holdfast.require_unlocked({}, {});", regclass_of(*root_), spelled_key(*root_, "root"));
        if (!owner_) {
            return "\n        " + own;
        }
        const TableDescription& owner = *owner_->target;
        return fmt::format(with_owner, spelled_key(owner, "o"), quote_table(owner.name), joined(*owner_, "root", "o"),
                           regclass_of(owner), own, gate_class);
    }

    std::string on_child_change() const {
        const std::string same = joined(itself_, "root", "t0");
        return root_->immutable
                   ? fmt::format("\n        PERFORM holdfast.require_new({}, t0.xmin) FROM {} t0 WHERE {};",
                                 regclass_of(*root_), table_, same)
                   : move_versions(same);
    }

    std::string move_versions(const std::string& condition) const {
        return version_.empty()
                   ? ""
                   : fmt::format("\n        UPDATE {0} t0 SET {1} = holdfast.next_version(t0.{1}) WHERE {2};", table_,
                                 version_, condition);
    }

    std::string on_truncate(const std::vector<Relation>& path) const {
        if (root_->immutable) {
            return fmt::format("\n        PERFORM holdfast.require_new({}, NULL);", regclass_of(*root_));
        }
        const auto hold_all = [](const TableDescription& table) {
            return fmt::format(
                "\n        PERFORM FROM {} FOR NO KEY UPDATE;\n        PERFORM holdfast.require_unlocked({}, NULL);",
                quote_table(table.name), regclass_of(table));
        };
        std::string text = hold_all(*root_) + (owner_ ? hold_all(*owner_->target) : "");
        if (!path.empty()) {
            const std::string key = quoted_columns(*root_, root_->key, "t0.");
            text += move_versions(
                fmt::format("({0}) IN (SELECT {0} FROM {1} t0{2})", key, table_, joins_down(path, path.size())));
        }
        return text;
    }

    const TableDescription* root_;
    std::string table_;
    Relation itself_;
    std::vector<Columns> scopes_;
    std::string version_;
    std::optional<Relation> owner_;
};

/// Only the database knows how far down the children have the tenant's column. So each table is guarded as if none had,
/// and again for each depth at which one has.
std::string calls_for_aggregate(const Model& model, const TableDescription& root) {
    std::string text;
    for (std::size_t depth = 0;; ++depth) {
        TableDescription linked = root;
        pass_tenant_down(linked, [&](const auto&, const auto&, std::size_t at) { return at <= depth; });
        const std::string more = AggregateGuard{model, linked}.calls(linked, depth);
        text += more;
        if (!root.tenant || more.empty()) {
            return text;
        }
    }
}

std::string calls_for_family(std::string_view call, const TableDescription& table) {
    std::string text = fmt::format(fmt::runtime(call), regclass_of(table));
    for (const TableDescription& child : table.children) {
        text += calls_for_family(call, child);
    }
    return text;
}

}  // namespace
}  // namespace holdfast::detail::guard

namespace holdfast {

std::string guard_sql(const Model& model) {
    using namespace detail::guard;
    std::string text{removal_routines};
    text += fmt::format(installation_routines, fmt::arg("gate_class", detail::gate_class),
                        fmt::arg("most_scope_gates", detail::most_scope_gates),
                        fmt::arg("own_writes", detail::own_writes_setting));
    std::string sources = "\n";
    for (const detail::TableDescription& root : model.roots()) {
        text += root.read_only ? "" : calls_for_aggregate(model, root);
        // Also where it is not marked read-only, since only the database knows which tables are views.
        sources += calls_for_family("CALL holdfast.guard_sources({});\n", root);
    }
    return text + sources;
}

std::string drop_guard_sql(const Model& model) {
    std::string text = std::string{detail::guard::removal_routines} + '\n';
    for (const detail::TableDescription& root : model.roots()) {
        text += detail::guard::calls_for_family("CALL holdfast.unguard(to_regclass({}));\n", root);
    }
    return text;
}

}  // namespace holdfast
