#include <holdfast/testing/wait.hpp>

#include <chrono>
#include <stdexcept>
#include <thread>

namespace holdfast::testing {

void wait_until(const std::string& what, const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) {
            throw std::runtime_error{"Gave up waiting until " + what};
        }
        std::this_thread::sleep_for(std::chrono::milliseconds{2});
    }
}

}  // namespace holdfast::testing
