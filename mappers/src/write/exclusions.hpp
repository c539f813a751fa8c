#pragma once

#include "write/lessons.hpp"
#include "write/row_writes.hpp"

#include <holdfast/orm/batch.hpp>

#include <vector>

namespace holdfast::detail {

/// Has the database find which of the table's `writes` are in each other's way, by the expressions, predicates,
/// collations and operators of its indexes. That takes up to two batches like `empty`. What it cannot work out is left
/// out.
Exclusions ask_for_exclusions(const Table& table, const std::vector<RowWrite>& writes, Executor& executor,
                              const Batch& empty);

}  // namespace holdfast::detail
