#pragma once

#include "commit/demands.hpp"
#include "tracking/step.hpp"

#include <optional>
#include <vector>

namespace holdfast::detail {

/// Which of a commit's writes come early, in the place of their row's lock and check, and which after all the checks.
/// An early one saves a statement. It must be the update of a root that no later check and no other write can notice.
class WriteTiming {
public:
    WriteTiming(const Changes& changes, const Demands& demands);

    /// The write that locks and checks this row, if it has one.
    std::optional<Step> early_step(const RowDemand& row, Turns turns) const;

    void add_late_steps(Steps& steps) const;

private:
    const Changes* changes_;
    std::vector<const RowWrite*> early_;
};

}  // namespace holdfast::detail
