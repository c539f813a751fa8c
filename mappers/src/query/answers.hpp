#pragma once

// A query's answer is the keys of its rows in order, its one value, or the digest of its list. These take a bound
// query.

#include "query/queries.hpp"

#include <holdfast/orm/result.hpp>

#include <vector>

namespace holdfast::detail {

using Answer = std::vector<Value>;

Statement select_answer(const Table& table, const QueryDescription& query);
Answer read_answer(const Table& table, const QueryDescription& query, const Result& result);

/// Aborts the batch unless the query still gives `answer`.
Statement expect_answer(const Table& table, const QueryDescription& query, const Answer& answer);

/// The client's form of that check.
bool same_answer(const Table& table, const QueryDescription& query, const Answer& loaded, const Answer& now);

}  // namespace holdfast::detail
