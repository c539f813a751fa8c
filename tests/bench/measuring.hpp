#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace holdfast::bench {

constexpr double in_us = 1e6;
constexpr double in_ms = 1e3;

using Samples = std::vector<double>;

/// The value that `share` of the samples lie below. There must be at least one.
double quantile(Samples samples, double share);

double seconds_of(const std::function<void()>& work);

/// Does its step with this number, counted from 0, and returns the seconds that count.
using Contender = std::function<double(int step)>;

struct Turns {
    int rounds = 1;
    int steps = 1;    ///< In a row, for each contender in each round.
    int warm_up = 0;  ///< Further rounds at the start, which are not recorded.
};

/// Has the contenders take turns, with another one first in each round. Returns the samples of each.
std::vector<Samples> interleave(const std::vector<Contender>& contenders, Turns turns);

/// Runs `work` on that many threads at once, each with its number, and rethrows an exception of theirs.
void on_threads(int count, const std::function<void(int)>& work);

struct Cost {
    double seconds = 0;
    double peak_mb = 0;   ///< The most resident memory of the process, or of any program that it ran.
    double start_mb = 0;  ///< What the process held before the work.
};

/// Runs `work` in a forked process, so that its memory can be told from what came before.
Cost cost_of(const std::function<void()>& work);

/// Ends the benchmark unless `holds`: a figure for wrong results is worth nothing.
void require(bool holds, const std::string& claim);

}  // namespace holdfast::bench
