#pragma once

// The text of one write, which depends on its shape alone.

#include "sql/tuples.hpp"
#include "write/row_writes.hpp"

#include <cstdint>
#include <string>

namespace holdfast::detail {

/// The setting through which a commit passes the last number taken of its `index`th series to its writes.
std::string series_setting(std::int64_t index);

/// The server's time, as the column holds it.
std::string clock_sql(const Table& table, const Column& column);

/// The columns whose values go to the server. The identity comes first.
Columns sent_columns(const RowWrite& write);

/// The columns whose stored values only the server knows.
Columns returned_columns(const RowWrite& write);

/// The INSERT, UPDATE or DELETE of `tuples`' rows, where they meet `condition`. `more` are further FROM items for it.
std::string write_sql(const RowWrite& shape, const Tuples& tuples, const std::string& condition,
                      const std::string& more = {});

/// `write`, returning the identity and `returned` if there are any.
std::string returning(const std::string& write, const Table& table, const Columns& returned);

/// The same, and it aborts the batch unless the write reaches every row; with `same_keys`, under the key that was sent.
std::string counted(const std::string& write, const Tuples& tuples, const Columns& returned, std::string_view reason,
                    bool same_keys = false);

}  // namespace holdfast::detail
