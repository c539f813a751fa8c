#include "hooks/before_commit.hpp"

#include "hooks/checkpoint.hpp"
#include "receipts/at_most_once.hpp"

#include <fmt/core.h>

namespace holdfast::detail {
namespace {

/// `stored` is the receipt of a sending that was in doubt, which no error may hide.
Checkpoint take_checkpoint(Context& context, const std::optional<StoredReceipt>& stored) {
    try {
        context.fill_keys();
        return Checkpoint{context};
    } catch (const Error&) {
        if (stored) {
            throw_already_committed(*stored, false);
        }
        throw;
    }
}

}  // namespace

void commit_with_hook(Context& context, BusinessTransaction& transaction, const std::function<void()>& commit) {
    Work& work = context.work;
    const std::optional<StoredReceipt> stored = settle(context);
    const Checkpoint asked = take_checkpoint(context, stored);
    // The hook may add the time of day. What tells a repeat from other work is only what the user asked for.
    const std::string digest = asked.digest(work);
    try {
        if (!stored) {
            context.in_before_commit = true;
            context.core->options.before_commit(transaction);
            context.in_before_commit = false;
        } else if (stored->attempt == context.attempt && stored->digest == digest && context.doubt->amended) {
            context.doubt->amended->roll_forward(context);
        }
        work.asked_digest = digest;
        commit();
    } catch (...) {
        context.in_before_commit = false;
        work.asked_digest.reset();
        if (context.phase == Phase::open) {
            if (context.doubt && !stored) {
                context.doubt->amended = std::make_shared<const Checkpoint>(context, &asked);
            }
            asked.roll_back(context);
        }
        throw;
    }
}

void require_outside_hook(const Context& context, std::string_view attempt) {
    if (context.in_before_commit) {
        throw UsageError{fmt::format("Cannot {} inside before_commit. To stop the commit, throw.", attempt)};
    }
}

}  // namespace holdfast::detail
