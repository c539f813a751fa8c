#pragma once

// The mark of soft deletion in a root's record.

#include <holdfast/mappers/detail/sight.hpp>
#include "rows/record.hpp"

namespace holdfast::detail {

/// False for a table with no soft deletion, and for a record that has only its key.
bool is_deleted(const Table& table, const Record& record);

/// The sight that reaches the row for as long as it stays as it is. A null record stands for a live row.
Sight sight_of(const Table& table, const Record* record);

/// The table must have soft deletion.
void clear_mark(const Table& table, Record& record);

/// For a new row under the key of one that is only to be marked.
[[noreturn]] void throw_key_kept(const Table& table, const std::string& key);

}  // namespace holdfast::detail
