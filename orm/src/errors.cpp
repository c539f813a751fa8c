#include <holdfast/orm/errors.hpp>

#include <utility>

namespace holdfast {

Error::Error(const std::string& message, ErrorFacts facts)
    : std::runtime_error{message}, facts_{std::make_shared<const ErrorFacts>(std::move(facts))} {}

CommitInDoubt::CommitInDoubt(const std::string& message) : Error{message, {.stored = Stored::unknown}} {}

Conflict::Conflict(const std::string& message, std::vector<Stale> stale)
    : Error{message, stale.empty() ? ErrorFacts{} : ErrorFacts{.table = stale.front().table, .key = stale.front().key}},
      stale_{std::make_shared<const std::vector<Stale>>(std::move(stale))} {}

RuleViolation::RuleViolation(const std::string& message, std::vector<BrokenRule> broken)
    : Error{message,
            broken.empty() ? ErrorFacts{} : ErrorFacts{.table = broken.front().table, .key = broken.front().key}},
      broken_{std::make_shared<const std::vector<BrokenRule>>(std::move(broken))} {}

LockDenied::LockDenied(const std::string& message, Reason reason, std::vector<Lock> holders)
    : Error{message}, reason_{reason}, holders_{std::make_shared<const std::vector<Lock>>(std::move(holders))} {}

LockLost::LockLost(const std::string& message, std::vector<LostLock> lost)
    : Error{message}, lost_{std::make_shared<const std::vector<LostLock>>(std::move(lost))} {}

AlreadyCommitted::AlreadyCommitted(const std::string& message, Receipt receipt, bool same_content)
    : Error{message, {.stored = same_content ? Stored::yes : Stored::no}},
      receipt_{std::make_shared<const Receipt>(std::move(receipt))},
      same_content_{same_content} {}

}  // namespace holdfast
