#pragma once

// Statements that make the server refuse a batch unless something read earlier is still true.

#include <holdfast/mappers/detail/query_description.hpp>
#include <holdfast/orm/statement.hpp>
#include "rows/record.hpp"

#include <cstdint>
#include <iterator>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace holdfast::detail {

template <class T>
void append(std::vector<T>& all, std::vector<T> more) {
    all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

/// In rising strength.
enum class RowLock { none, share, write, remove };

/// Each row exists, and has the record's values in `compared`. The rows are locked in the order given.
std::vector<Statement> expect_rows(const Table& table, std::span<const Record* const> rows, const Columns& compared,
                                   RowLock lock);

/// Locks those of the rows that exist, in the order given.
std::vector<Statement> hold_rows(const Table& table, std::span<const Record* const> rows, RowLock lock);

/// Each row has exactly the children that its record has, to any depth.
std::vector<Statement> expect_children(const Table& table, std::span<const Record* const> rows);

std::vector<Statement> expect_missing(const Table& table, std::span<const Record* const> rows);

/// The bound query gives `answer`: the keys of its rows in order, or its one value.
Statement expect_answer(const Table& table, const QueryDescription& query, const std::vector<Value>& answer);

/// A record that has only its key, for the checks that look at nothing else.
Record key_record(const Table& table, const std::string& key);

/// The first half of a gate's advisory lock; the table's OID is the second.
inline constexpr std::int32_t gate_class = 0x48464754;

/// The setting that is 'on' while Holdfast's own statements write, so that the guard trigger lets them pass.
inline constexpr std::string_view own_writes_setting = "holdfast.writing";

enum class Gate { shared, exclusive };

/// Takes the gates of the quoted tables, in the map's order, and marks what follows as Holdfast's own writes.
Statement take_gates(const std::map<std::string, Gate>& gates);

Statement end_own_writes();

}  // namespace holdfast::detail
