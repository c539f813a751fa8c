#pragma once

// A business transaction's way into holdfast.drafts, and out again.

#include "tracking/context.hpp"

#include <string>

namespace holdfast::detail {

void suspend(Context& context, const std::string& title);

/// The context's work has its user, draft id and owner, and nothing else yet.
void resume(Context& context, const std::optional<std::string>& expected_revision);

/// The same, but it renews no lease and takes no lock.
void look_at_draft(Context& context);

/// The `Conflict` for a revision that the caller gave and that is not the latest.
[[noreturn]] void throw_other_revision(std::string_view attempt);

/// After a batch that only the latest revision may run was refused: throws `AlreadyCommitted` or `Conflict`.
[[noreturn]] void throw_outdated_draft(Context& context);

void abandon(Context& context);

/// Frees one lock, unless a newer revision of the draft may rely on it.
void unlock(Context& context, const std::string& resource);

/// Frees the locks and the reservations that no stored draft records.
void free_unrecorded(Context& context) noexcept;

}  // namespace holdfast::detail
