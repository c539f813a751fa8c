#pragma once

#include "checker/history.hpp"
#include "dice.hpp"

#include <holdfast/unitofwork/database.hpp>

#include <chrono>

namespace stress {

/// Short, so that the locks of killed clients lapse during the run.
constexpr std::chrono::milliseconds lease{1000};

/// One request's worth of random steps in a business transaction.
struct Request {
    holdfast::BusinessTransaction& tx;
    Attempt& record;  ///< Gets all that the steps see, change and lock.
    Dice& dice;
    const holdfast::Reader* untracked = nullptr;  ///< In the control run, where the reads go instead.
};

void read_at_random(const Request& request);
void write_at_random(const Request& request);

}  // namespace stress
