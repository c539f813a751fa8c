#pragma once

#include <chrono>

namespace holdfast::detail {

/// Sleeps for a random time whose bound starts at 2 ms and doubles with each `attempt` (from 0), up to `longest`.
void back_off(int attempt, std::chrono::milliseconds longest = std::chrono::milliseconds{250});

}  // namespace holdfast::detail
