#pragma once

#include <sys/types.h>

#include <atomic>
#include <memory>

namespace holdfast::detail {

/// `getpid()`, without the system call.
pid_t this_process() noexcept;

/// A `T` of which each process has its own. A forked child neither uses nor destroys its parent's: that may hold
/// the parent's sockets, or a mutex locked by a thread that the child does not have.
template <class T>
class ProcessLocal {
public:
    ProcessLocal() = default;
    ProcessLocal(const ProcessLocal&) = delete;
    ProcessLocal& operator=(const ProcessLocal&) = delete;

    ~ProcessLocal() {
        if (Slot* slot = slot_.load(); slot->process == this_process()) {
            delete slot;
        }
    }

    T& get() const {
        Slot* slot = slot_.load();
        if (slot->process != this_process()) {
            auto own = std::make_unique<Slot>();
            if (slot_.compare_exchange_strong(slot, own.get())) {
                slot = own.release();
            }
        }
        return slot->value;
    }

private:
    struct Slot {
        pid_t process = this_process();
        T value{};
    };

    mutable std::atomic<Slot*> slot_{new Slot};
};

}  // namespace holdfast::detail
