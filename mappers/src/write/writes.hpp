#pragma once

#include "write/row_writes.hpp"

#include <holdfast/orm/batch.hpp>

#include <string_view>
#include <vector>

namespace holdfast::detail {

/// The reason for refusing an insert whose rows have children, and were not all stored under the keys that were sent.
inline constexpr std::string_view other_key_reason = "a row got another key";

/// What is needed to understand the result or the failure of one statement.
struct WriteStep {
    std::vector<RowWrite> rows{};
    Columns returned{};
    const Cascade* cascade = nullptr;  ///< Set if it checks that this cascade reaches nothing.
};

struct PlannedWrite {
    Statement statement{};
    WriteStep step{};
};

/// The statements for `writes`, in the order of `order_writes`.
std::vector<PlannedWrite> plan_writes(std::vector<RowWrite> writes);

/// Whether the write is an update that no other row can notice, so that it may come before all the others.
bool stands_alone(const RowWrite& write);

/// Such an update, which also locks its row and aborts the batch unless that still has its old values in `compared`.
PlannedWrite plan_checking_write(const RowWrite& write, const Columns& compared);

/// Stores what the step returned in its rows' records.
void read_back(const WriteStep& step, const Result& result);

/// Throws the failure with the table, key and column that it concerns. Finding a bad value's column costs a trip.
[[noreturn]] void throw_write_failure(const WriteStep& step, const Failure& failure, Executor& executor);

}  // namespace holdfast::detail
