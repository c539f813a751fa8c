#pragma once

#include "receipts/at_most_once.hpp"
#include "tracking/step.hpp"

namespace holdfast::detail {

struct PlanOptions {
    Proof proof{};
    bool within = false;                     ///< The system transaction is the user's, and goes on after the plan.
    bool hooks = false;                      ///< The user's code runs between the plan and COMMIT.
    std::chrono::milliseconds brief_wait{};  ///< For any one lock, if the commit closes a gate.
};

/// The whole commit, as one batch for READ COMMITTED. It needs no database, and changes nothing that it is given.
Steps plan_commit(const Work& work, const Changes& changes, const PlanOptions& options);

/// The same checks, with nothing written or locked, for one REPEATABLE READ snapshot.
Steps plan_validation(const Work& work, const Changes& changes, const PlanOptions& options);

}  // namespace holdfast::detail
