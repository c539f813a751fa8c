#pragma once

#include <holdfast/orm/batch.hpp>
#include "rows/record.hpp"

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

namespace holdfast::detail {

/// In the order that is taken when no constraint says otherwise: it frees keys before they are used again.
enum class Verb { remove, update, insert };

/// A column is set to `sql` followed, if `takes_value`, by its value in the record.
struct Assignment {
    std::size_t column;
    std::string sql{};
    bool takes_value = true;
    bool read_back = false;

    friend bool operator==(const Assignment&, const Assignment&) = default;
};

struct RowWrite {
    const Table* table;
    Verb verb;
    const Record* before;  ///< Null for an insert.
    Record* after;         ///< Null for a removal. Takes what is read back.
    std::vector<Assignment> assignments{};

    const Record& row() const { return after != nullptr ? *after : *before; }
};

/// What turns the aggregate `before` into `after`, either of which may be null. If anything does, or `touch` is set,
/// the root's write comes first and moves the version on from `after`'s; `user` goes into the stamps.
/// Throws `UsageError` for a changed or repeated key, and `ValueError` for text that is too long.
std::vector<RowWrite> writes_between(const Table& root, const Record* before, Record* after, const std::string& user,
                                     bool touch = false);

/// One statement of the write step, with what is needed to understand its result or its failure.
struct WriteStep {
    Statement statement{};
    std::vector<const RowWrite*> rows{};
    Columns returned{};
    const Cascade* cascade = nullptr;  ///< Set if it checks that this cascade reaches nothing.
};

/// The statements for `writes`, in an order that the foreign and unique keys allow. A cycle is broken by deferring a
/// constraint or by a detour, which is added to `writes`. Throws `UsageError`, naming the tables, if neither can.
std::vector<WriteStep> plan_writes(std::deque<RowWrite>& writes);

/// Groups writes of one table and verb by the columns that they set, and how.
std::vector<std::vector<const RowWrite*>> group_alike(const std::vector<const RowWrite*>& writes);

/// Stores what the step returned in its rows' records.
void read_back(const WriteStep& step, const Result& result);

/// Throws the failure with the table, key and column that it concerns. Finding a bad value's column costs a trip.
[[noreturn]] void throw_write_failure(const WriteStep& step, const Failure& failure, Executor& executor);

}  // namespace holdfast::detail
