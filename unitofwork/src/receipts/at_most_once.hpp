#pragma once

// How a commit proves that it was stored, and how the doubt after a lost answer ends.

#include "receipts/receipts.hpp"
#include "tracking/step.hpp"

#include <optional>

namespace holdfast::detail {

/// What a commit leaves behind.
struct Proof {
    enum class Kind { none, attempt, receipt };

    Kind kind = Kind::none;
    std::string attempt{};
    std::chrono::seconds lifetime{};
};

/// The least that will do for the transaction's next sending.
Proof proof_for(const Context& context);

/// The first step of a commit.
void add_proof_step(Steps& steps, const Work& work, const Changes& changes, const Proof& proof);

/// In its place, for a validation.
void add_proof_check(Steps& steps, const Work& work, const Proof& proof);

/// Notes that the sending of `changes`, which began at `sent_at`, got no answer.
void begin_doubt(Context& context, const Changes& changes, std::chrono::system_clock::time_point sent_at);

/// Ends the doubt, if there is one, and returns the receipt if the work was committed, by whichever sending. The doubt
/// is forgotten only if it was not. Throws `CommitInDoubt` if the server stays out of reach.
std::optional<StoredReceipt> settle(Context& context);

/// A sending in doubt must not commit behind the back of whatever the user does instead. Throws `AlreadyCommitted`.
void require_not_stored(Context& context);

}  // namespace holdfast::detail
