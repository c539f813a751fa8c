#pragma once

#include <holdfast/orm/system_transaction.hpp>
#include "write/row_writes.hpp"

#include <vector>

namespace holdfast::detail {

/// Makes the inserts through COPY where that serves, table by table, parents first.
void copy_rows(SystemTransaction& transaction, const Table& root, const std::vector<RowWrite>& inserts);

}  // namespace holdfast::detail
