#pragma once

#include "tracking/work.hpp"

#include <holdfast/orm/batch.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace holdfast::detail {

struct StoredReceipt {
    Receipt receipt;
    std::string attempt;
    std::string digest;
};

/// The first statement of a commit. A second attempt waits at it, and then fails with a unique violation.
Statement insert_receipt(const Work& work, const std::string& digest, const std::vector<Written>& written,
                         std::chrono::seconds lifetime);

/// Names the sending that `insert` is about to be part of.
void set_attempt(Statement& insert, const std::string& attempt);

/// By a receipt's id, or by the owner that committed it.
Statement select_receipt(const std::string& id);
Statement refuse_if_receipt(const std::string& id);
std::optional<StoredReceipt> read_receipt(const Result& result);

/// Waits out `attempt` if it is under way, and keeps it from ever committing if it has not. The result of the last
/// statement is for `read_receipt`.
std::vector<Statement> settle_attempt(const Work& work, const std::string& attempt, std::chrono::seconds lifetime);

[[noreturn]] void throw_already_committed(const StoredReceipt& stored, bool same_content);

}  // namespace holdfast::detail
