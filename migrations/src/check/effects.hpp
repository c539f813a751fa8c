#pragma once

#include <holdfast/migrations/check.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What a statement did to the things that were there before the run. They go by the names that they had then.
namespace holdfast::detail {

/// PostgreSQL's modes for a table, the weakest first.
enum class TableLock {
    none,
    access_share,
    row_share,
    row_exclusive,
    share_update_exclusive,
    share,
    share_row_exclusive,
    exclusive,
    access_exclusive,
};

using TableWork = CheckedStatement::Table::Work;

struct TableEffect {
    std::string table{};
    TableLock lock = TableLock::none;
    TableWork work = TableWork::none;
};

/// A lock of the transaction that keeps others from writing.
struct BlockingLock {
    std::string table{};
    TableLock lock = TableLock::none;
    bool is_older = false;  ///< It kept them out before this statement too.
};

struct SchemaChange {
    enum class What { dropped, renamed, redefined };

    What what = What::dropped;
    std::string subject{};  ///< Such as `the column public.orders.note`.
    std::string table{};    ///< Empty for what is no table, view or column.
    std::string column{};
    std::int64_t relation = 0;
    std::string name_key{};  ///< Of what is no table, view or column.
};

struct Effects {
    std::vector<TableEffect> tables{};
    std::optional<BlockingLock> blocking{};
    std::vector<SchemaChange> changes{};
};

}  // namespace holdfast::detail
