#pragma once

#include <random>

namespace stress {

class Dice {
public:
    explicit Dice(std::seed_seq&& seed) : engine_{seed} {}

    /// Both ends included.
    int between(int low, int high) { return std::uniform_int_distribution{low, high}(engine_); }
    bool one_in(int count) { return between(1, count) == 1; }

    std::mt19937& engine() noexcept { return engine_; }

private:
    std::mt19937 engine_;
};

}  // namespace stress
