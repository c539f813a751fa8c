#include "locks/scope_gates.hpp"

#include "model/relations.hpp"
#include "sql/tuples.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

/// The rows whose values name the gates of one scope. The first `closed` of them are closed.
struct GateList {
    const Table* root;
    std::size_t scope;
    std::vector<const Record*> rows{};
    std::size_t closed = 0;
};

std::string gate_of_tuple_sql(const Tuples& tuples) {
    const Table& root = tuples.table;
    const Columns& scope = tuples.columns;
    Terms values = tuples.terms(scope);
    for (std::size_t index = 0; index < scope.size(); ++index) {
        // This gives the value the column's collation, which may hold two spellings equal.
        values[index] =
            fmt::format("coalesce({}, (NULL::{}).{})", values[index], root.quoted, root.columns[scope[index]].quoted);
    }
    return scope_gate_sql(*root.description, scope, values, std::to_string(root.gate.oid));
}

/// One gate needs no arrays and no order, and is all that most of a tenant's commits pass.
Statement pass_one_gate(const GateList& list) {
    return over_rows(*list.root, Shape{"scope"}.add(list.scope), list.rows, list.root->scopes[list.scope],
                     [](const Tuples& tuples) {
                         return fmt::format("SELECT pg_advisory_xact_lock_shared({}) FROM {}",
                                            gate_of_tuple_sql(tuples), tuples.relation());
                     });
}

/// Gates, and whether to close each.
std::string gate_list_sql(const GateList& list, std::size_t first_parameter) {
    const Columns& scope = list.root->scopes[list.scope];
    const Tuples tuples{*list.root, scope, true, first_parameter};
    return fmt::format("SELECT {}, u.n <= ${}::int4 FROM {}", gate_of_tuple_sql(tuples), first_parameter + scope.size(),
                       tuples.relation(true));
}

std::string take_gates_sql(const std::vector<std::pair<const Table*, bool>>& whole,
                           const std::vector<GateList>& lists) {
    Terms parts;
    for (const auto& [root, closes] : whole) {
        parts.push_back(fmt::format("SELECT {}, {}", all_scopes_gate_sql(std::to_string(root->gate.oid)), closes));
    }
    std::size_t parameter = 1;
    for (const GateList& list : lists) {
        parts.push_back(gate_list_sql(list, parameter));
        parameter += list.root->scopes[list.scope].size() + 1;
    }
    return fmt::format(
        "SELECT CASE WHEN closes THEN pg_advisory_xact_lock(gate) ELSE pg_advisory_xact_lock_shared(gate) END FROM "
        "(SELECT DISTINCT ON (gate) * FROM ({}) wanted (gate, closes) ORDER BY gate, closes DESC) ordered",
        fmt::join(parts, " UNION ALL "));
}

}  // namespace

std::string scope_gate_sql(const TableDescription& root, const Columns& scope, const Terms& values,
                           std::string_view oid) {
    std::string gate = fmt::format("hashtextextended({}, {})", sql_literal(quoted_columns(root, scope)), oid);
    for (const std::string& value : values) {
        gate = fmt::format("hash_array_extended(ARRAY[{}], {})", value, gate);
    }
    return gate;
}

std::string all_scopes_gate_sql(std::string_view oid) {
    return fmt::format("hashtextextended('all scopes', {})", oid);
}

void ScopeGates::pass(const Table& root, const Record& row) {
    Need& need = need_of(root);
    if (root.divided_by_tenant_alone() && !need.passed.empty()) {
        return;  // a transaction has one tenant, however many rows it writes
    }
    need.writes_many = need.writes_many || (need.passed.size() + 1) * root.scopes.size() > most_scope_gates;
    if (!need.writes_many) {
        need.passed.push_back(&row);
    }
}

bool ScopeGates::close(const Table& root, std::vector<ScopeValue> values) {
    if (values.empty()) {
        return true;  // no row can meet the condition
    }
    std::vector<ScopeValue>& closed = need_of(root).closed;
    if (closed.size() + values.size() > most_scope_gates) {
        return false;
    }
    append(closed, std::move(values));
    return true;
}

bool ScopeGates::closes_any() const {
    return std::ranges::any_of(needs_,
                               [](const auto& need) { return need.second.writes_many || !need.second.closed.empty(); });
}

bool ScopeGates::passes_all(const Table& root) const {
    const auto need = needs_.find(root.index);
    return need != needs_.end() && need->second.writes_many;
}

Statement ScopeGates::take() const {
    Shape shape{"scopes"};
    std::vector<std::pair<const Table*, bool>> whole;
    std::vector<GateList> lists;
    for (const auto& [index, need] : needs_) {
        shape.add(index, need.writes_many, need.closed.empty());
        if (need.writes_many || !need.closed.empty()) {
            whole.emplace_back(need.root, need.writes_many);
        }
        for (std::size_t scope = 0; scope < need.root->scopes.size(); ++scope) {
            GateList list{need.root, scope};
            for (const ScopeValue& value : need.closed) {
                if (value.scope == scope) {
                    list.rows.push_back(&value.row);
                }
            }
            list.closed = list.rows.size();
            list.rows.insert(list.rows.end(), need.passed.begin(),
                             need.writes_many ? need.passed.begin() : need.passed.end());
            shape.add(list.rows.empty());
            if (!list.rows.empty()) {
                lists.push_back(std::move(list));
            }
        }
    }
    if (whole.empty() && lists.size() == 1 && lists.front().rows.size() == 1) {
        return pass_one_gate(lists.front());
    }
    Statement statement{needs_.begin()->second.root->texts.find(shape, [&] { return take_gates_sql(whole, lists); })};
    for (const GateList& list : lists) {
        Tuples{*list.root, list.root->scopes[list.scope], true}.bind(statement, list.rows);
        statement.parameters.emplace_back(std::to_string(list.closed));
    }
    return statement;
}

Statement pass_stored_scopes(const Table& root, Records rows) {
    return over_rows(root, Shape{"stored scopes"}, rows, root.identity, [&](const Tuples& keys) {
        const std::string oid = std::to_string(root.gate.oid);
        Terms passes;
        for (const Columns& scope : root.scopes) {
            passes.push_back(
                fmt::format("pg_advisory_xact_lock_shared({})",
                            scope_gate_sql(*root.description, scope, column_terms(root, scope, "t"), oid)));
        }
        // A row that is not found has been given another key by a trigger, or is hidden by a policy.
        return fmt::format(
            "SELECT pg_advisory_xact_lock({}) FROM (SELECT {} FROM {}, {} WHERE {}) passed HAVING count(*) < {}",
            all_scopes_gate_sql(oid), listed(passes), row_source(root, "t", Sight::all), keys.relation(),
            keys.same_key(), keys.count());
    });
}

}  // namespace holdfast::detail
