#pragma once

#include "run.hpp"
#include "scenarios.hpp"

#include <holdfast/testing/postgres_server.hpp>
#include <holdfast/testing/relay.hpp>

namespace stress {

/// Whether clients also freeze, and links fall silent, in the middle of a commit.
enum class Stalls { no, yes };

/// Spreads faults over the plan's length, in an order that its seed decides. Their number depends on the length alone.
Faults cause_faults(const Plan& plan, Stalls stalls, Run& run, holdfast::testing::Relay& relay,
                    holdfast::testing::PostgresServer& server);

}  // namespace stress
