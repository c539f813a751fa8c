#pragma once

#include "checker/history.hpp"

#include <chrono>

namespace stress {

inline Time now() {
    return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

}  // namespace stress
