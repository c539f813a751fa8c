#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

namespace holdfast::testing {

/// Zeroed memory that children forked later share with this process.
std::shared_ptr<void> map_shared(std::size_t bytes);

/// One `T`, typically a struct of atomics, that children forked later share with this process.
template <class T>
class Shared {
    static_assert(std::is_trivially_destructible_v<T>, "Shared memory cannot own anything");

public:
    T& operator*() const noexcept { return *value_; }
    T* operator->() const noexcept { return value_; }

private:
    std::shared_ptr<void> memory_ = map_shared(sizeof(T));
    T* value_ = new (memory_.get()) T{};
};

/// A reusable barrier for threads, and for processes forked after it was made.
class ProcessBarrier {
public:
    explicit ProcessBarrier(int parties) : parties_{parties} {}

    /// Throws if the others do not come within a minute.
    void arrive_and_wait() const;

private:
    int parties_;
    Shared<std::atomic<int>> arrivals_;
};

}  // namespace holdfast::testing
