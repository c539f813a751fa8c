#include <holdfast/testing/shared_memory.hpp>
#include <holdfast/testing/wait.hpp>

#include "system_call.hpp"

#include <sys/mman.h>

namespace holdfast::testing {

std::shared_ptr<void> map_shared(std::size_t bytes) {
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require_success(memory != MAP_FAILED, "mmap");
    return {memory, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

void ProcessBarrier::arrive_and_wait() const {
    const int full = (arrivals_->fetch_add(1) / parties_ + 1) * parties_;
    wait_until("everyone is at the barrier", [&] { return *arrivals_ >= full; });
}

}  // namespace holdfast::testing
