#pragma once

// Gates that are finer than a table: one for each value of a scope, and one for all the scopes of a table.
//
//     who                            the table's   all scopes   the values'
//     a writer of a few rows         shared                     shared, the old and the new
//     a writer of many               shared        exclusive
//     a check that fixes a scope     shared        shared       exclusive
//     any other check                exclusive

#include "query/scopes.hpp"
#include "sql/terms.hpp"

#include <map>
#include <string>
#include <vector>

namespace holdfast::detail {

/// Each gate is a lock in the server's shared memory, so a transaction takes no more than this many for one table.
inline constexpr std::size_t most_scope_gates = 64;

/// The advisory lock for one value of a scope, in SQL. The server hashes with each type's own function, so values that
/// it holds equal share a gate, however they are spelled. `oid` is the root table's.
std::string scope_gate_sql(const TableDescription& root, const Columns& scope, const Terms& values,
                           std::string_view oid);
std::string all_scopes_gate_sql(std::string_view oid);

/// The scope gates that one system transaction needs, besides the tables' gates.
class ScopeGates {
public:
    /// For a row that is written, as it was or as it will be.
    void pass(const Table& root, const Record& row);
    void pass_all(const Table& root) { need_of(root).writes_many = true; }

    /// Returns false if that would be too many. The table's gate must then be closed instead.
    [[nodiscard]] bool close(const Table& root, std::vector<ScopeValue> values);

    bool empty() const noexcept { return needs_.empty(); }
    bool closes_any() const;
    bool passes_all(const Table& root) const;

    /// Takes each gate once, in one order. There must be a gate.
    Statement take() const;

private:
    struct Need {
        const Table* root;
        std::vector<ScopeValue> closed{};
        std::vector<const Record*> passed{};
        bool writes_many = false;
    };

    Need& need_of(const Table& root) { return needs_.try_emplace(root.index, Need{&root}).first->second; }

    std::map<std::size_t, Need> needs_;
};

/// Passes the gates of these rows as they are stored, for values that only the server knows.
Statement pass_stored_scopes(const Table& root, Records rows);

}  // namespace holdfast::detail
