#include <holdfast/orm/deadline.hpp>
#include <holdfast/orm/detail/backoff.hpp>

#include <algorithm>
#include <random>
#include <thread>

namespace holdfast::detail {

void back_off(int attempt, std::chrono::milliseconds longest) {
    using std::chrono::microseconds;
    const microseconds bound =
        std::min<microseconds>(microseconds{2000LL << std::min(attempt, 20)}, within_deadline(longest));
    std::random_device device;  // a seeded engine would give forked rivals the same pauses
    std::this_thread::sleep_for(
        microseconds{std::uniform_int_distribution<microseconds::rep>{0, bound.count()}(device)});
}

}  // namespace holdfast::detail
