#pragma once

#include "check/effects.hpp"

#include <holdfast/orm/connection.hpp>

#include <cstdint>
#include <map>
#include <string>

// What the scratch database's catalog, locks and counters say, as one session sees them.
namespace holdfast::detail {

struct RelationState {
    std::string name{};  ///< With its schema.
    std::string kind{};  ///< pg_class.relkind
    std::int64_t file = 0;
    std::int64_t scans = 0;  ///< Only differences within one transaction mean something.
};

struct ColumnState {
    std::string name{};  ///< Empty once it is dropped.
    std::string type{};
    bool required = false;
    bool inherited = false;
};

/// A function, a sequence, a type or an enum's value.
struct OtherName {
    std::int64_t id = 0;
    std::string subject{};
    bool drop_matters = false;  ///< Otherwise it can be dropped only once no column has it.
};

struct SessionCounters {
    std::int64_t shared_writes = 0;  ///< To roles, databases and all else that the server's databases share.
    std::int64_t reads = 0;          ///< Scans of tables and indexes, up to the given OID.
};

using Relations = std::map<std::int64_t, RelationState>;
using RelationColumns = std::map<std::int64_t, std::map<int, ColumnState>>;
using OtherNames = std::map<std::string, OtherName>;

Relations read_relations(Connection& connection);

/// The strongest lock that the session holds on each relation.
std::map<std::int64_t, TableLock> read_locks(Connection& connection);

RelationColumns read_columns(Connection& connection);

/// Puts what the open transaction has done to the columns of `relations` into `columns`.
void update_columns(Connection& connection, const std::vector<std::int64_t>& relations, RelationColumns& columns);

OtherNames read_other_names(Connection& connection);

SessionCounters read_counters(Connection& connection, std::int64_t last_oid);

/// For each table, a text that changes when an index of it is built.
std::map<std::int64_t, std::string> read_index_files(Connection& connection);

}  // namespace holdfast::detail
