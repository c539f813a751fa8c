#pragma once

// holdfast.receipts: the lasting record of a commit that a draft or an idempotency key can ask for again.

#include "tracking/changes.hpp"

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
    Value settings_digest{};  ///< NULL if it is not known.
};

/// A second commit of the same work waits at this statement, and then fails with a unique violation.
Statement insert_receipt(const Work& work, const Changes& changes, const std::string& attempt,
                         std::chrono::seconds lifetime);

/// By a receipt's id, or by the owner that committed it.
Statement select_receipt(const std::string& id);
Statement refuse_if_receipt(const std::string& id);
std::optional<StoredReceipt> read_receipt(const Result& result);

/// Waits out `attempt` if it is under way, and keeps it from ever committing if it has not. The result of the last
/// statement is for `read_receipt`.
std::vector<Statement> settle_receipt(const Work& work, const std::string& attempt, std::chrono::seconds lifetime);

Statement sweep_receipts();

/// Whether the receipt is for these changes, under these settings.
bool is_same_content(const StoredReceipt& stored, const Work& work, const Changes& changes);

[[noreturn]] void throw_already_committed(const StoredReceipt& stored, bool same_content);

/// Throws `AlreadyCommitted` if there is a receipt, and says whether it is for these changes.
void throw_if_committed(const std::optional<StoredReceipt>& stored, const Work& work, const Changes& changes);

}  // namespace holdfast::detail
