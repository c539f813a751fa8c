#pragma once

#include "receipts/receipts.hpp"
#include "tracking/context.hpp"

#include <optional>

namespace holdfast::detail {

void commit(Context& context);
void validate(Context& context);

/// Ends the doubt about an attempt that got no answer, and returns the receipt if there is one, whoever's it is.
/// The attempt is forgotten only if there is none. Throws `CommitInDoubt` if the server stays out of reach.
std::optional<StoredReceipt> settle(Context& context);

}  // namespace holdfast::detail
