#include "measuring.hpp"

#include <holdfast/testing/child_process.hpp>
#include <holdfast/testing/shared_memory.hpp>

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <future>
#include <stdexcept>

namespace holdfast::bench {
namespace {

constexpr double mb_per_kib = 1024 / 1e6;

double resident_peak_mb() {
    std::ifstream status{"/proc/self/status"};
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    double kib = 0;
    require(static_cast<bool>(status >> kib), "the system tells a process's peak memory");
    return kib * mb_per_kib;
}

}  // namespace

double quantile(Samples samples, double share) {
    std::sort(samples.begin(), samples.end());
    const double place = share * static_cast<double>(samples.size() - 1);
    return std::lerp(samples.at(static_cast<std::size_t>(place)),
                     samples.at(static_cast<std::size_t>(std::ceil(place))), place - std::floor(place));
}

double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

std::vector<Samples> interleave(const std::vector<Contender>& contenders, Turns turns) {
    std::vector<Samples> samples(contenders.size());
    for (int round = 0; round < turns.warm_up + turns.rounds; ++round) {
        for (std::size_t turn = 0; turn < contenders.size(); ++turn) {
            const std::size_t who = (turn + static_cast<std::size_t>(round)) % contenders.size();
            for (int step = 0; step < turns.steps; ++step) {
                const double seconds = contenders[who](round * turns.steps + step);
                if (round >= turns.warm_up) {
                    samples[who].push_back(seconds);
                }
            }
        }
    }
    return samples;
}

void on_threads(int count, const std::function<void(int)>& work) {
    std::vector<std::future<void>> threads;
    threads.reserve(static_cast<std::size_t>(count));
    for (int number = 0; number < count; ++number) {
        threads.push_back(std::async(std::launch::async, std::cref(work), number));
    }
    for (std::future<void>& thread : threads) {
        thread.get();
    }
}

Cost cost_of(const std::function<void()>& work) {
    malloc_trim(0);  // Otherwise the child could fill freed memory without growing.
    const testing::Shared<Cost> cost;
    testing::ChildProcess child{[&] {
        cost->start_mb = resident_peak_mb();
        cost->seconds = seconds_of(work);
        rusage programs{};
        getrusage(RUSAGE_CHILDREN, &programs);
        cost->peak_mb = std::max(resident_peak_mb(), static_cast<double>(programs.ru_maxrss) * mb_per_kib);
    }};
    if (child.wait() != 0) {
        throw std::runtime_error{"A measured process failed: " + child.errors()};
    }
    return *cost;
}

void require(bool holds, const std::string& claim) {
    if (!holds) {
        throw std::runtime_error{"It is not true that " + claim};
    }
}

}  // namespace holdfast::bench
