#include <holdfast/orm/detail/process_local.hpp>

#include <pthread.h>
#include <unistd.h>

namespace holdfast::detail {

pid_t this_process() noexcept {
    static std::atomic<pid_t> process = [] {
        pthread_atfork(nullptr, nullptr, [] { process = getpid(); });
        return getpid();
    }();
    return process.load(std::memory_order_relaxed);
}

}  // namespace holdfast::detail
