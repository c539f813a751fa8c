#pragma once

#include <chrono>
#include <optional>

namespace holdfast {

namespace detail {

/// Sets this thread's deadline while it lives, unless an earlier one is set.
class DeadlineScope {
public:
    explicit DeadlineScope(std::chrono::milliseconds limit) noexcept;
    DeadlineScope(const DeadlineScope&) = delete;
    DeadlineScope& operator=(const DeadlineScope&) = delete;
    ~DeadlineScope();

private:
    std::optional<std::chrono::steady_clock::time_point> outer_;
};

/// Until this thread's deadline, and never negative. Empty if there is none.
std::optional<std::chrono::milliseconds> time_left() noexcept;

/// `wanted`, or the time left if that is less.
std::chrono::milliseconds within_deadline(std::chrono::milliseconds wanted) noexcept;

inline bool out_of_time() noexcept {
    return time_left() == std::chrono::milliseconds::zero();
}

}  // namespace detail

/// Runs `work` and returns its result. The Holdfast calls that it makes on this thread wait for `limit` in all, where
/// their options would let them wait longer. Then they throw `Unavailable`, or `CommitInDoubt` if a commit is under
/// way. A silent server gets a quarter of a second more, and opening a connection is given at least two seconds.
template <class Work>
decltype(auto) with_deadline(std::chrono::milliseconds limit, Work&& work) {
    const detail::DeadlineScope scope{limit};
    return work();
}

}  // namespace holdfast
