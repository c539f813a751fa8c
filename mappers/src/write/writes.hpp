#pragma once

#include "sql/turns.hpp"
#include "write/lessons.hpp"
#include "write/row_writes.hpp"

#include <holdfast/orm/batch.hpp>

#include <string_view>
#include <vector>

namespace holdfast::detail {

/// The reason for refusing an insert whose rows have children, and were not all stored under the keys that were sent.
inline constexpr std::string_view other_key_reason = "a row got another key";

/// What a statement does for its rows.
enum class Aim {
    write,
    verify,        ///< Shows that a write under rules took effect.
    look,          ///< Looks for the rows that a cascade would reach, or locks those that it would start from.
    count_before,  ///< Notes how many rows have been changed where a cascade leads.
    count_after,
};

/// What is needed to understand the result or the failure of one statement.
struct WriteStep {
    std::vector<RowWrite> rows{};
    Columns returned{};
    Aim aim = Aim::write;
    const Cascade* cascade = nullptr;
};

struct PlannedWrite {
    Statement statement{};
    WriteStep step{};
};

/// The statements for `writes`, in the order of `order_writes`.
std::vector<PlannedWrite> plan_writes(std::vector<RowWrite> writes, const Lessons& lessons = {});

/// Whether the write is an update that no other row can notice, so that it may come before all the others.
bool stands_alone(const RowWrite& write);

/// Such an update, which also locks its row and aborts the batch unless that still has its old values in `compared`.
PlannedWrite plan_checking_write(const RowWrite& write, const Columns& compared, Turns turns);

/// Stores what the step returned in its rows' records.
void read_back(const WriteStep& step, const Result& result);

/// Adds to `lessons` what lets the next plan for `writes` avoid the failure, and tells whether there is any such thing.
/// It may ask the database, with batches like `empty`.
bool learn_from(const WriteStep& step, const Failure& failure, const std::vector<RowWrite>& writes, Executor& executor,
                const Batch& empty, Lessons& lessons);

/// Throws the failure with the table, key and column that it concerns. Finding a bad value's column costs a trip.
[[noreturn]] void throw_write_failure(const WriteStep& step, const Failure& failure, Executor& executor);

/// Throws the error for a write that reached no row.
[[noreturn]] void throw_passed_by(const Table& table, const std::string& attempt, const ErrorFacts& facts);

}  // namespace holdfast::detail
