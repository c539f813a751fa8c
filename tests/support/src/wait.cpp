#include <holdfast/testing/wait.hpp>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <thread>

namespace holdfast::testing {

void wait_until(const std::string& what, const std::function<bool()>& condition) {
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    while (!condition()) {
        const auto waited = Clock::now() - start;
        if (waited > std::chrono::minutes{1}) {
            throw std::runtime_error{"Gave up waiting until " + what};
        }
        // Short waits end promptly, and long ones cost little.
        std::this_thread::sleep_for(std::min<Clock::duration>(waited / 8, std::chrono::milliseconds{20}));
    }
}

}  // namespace holdfast::testing
