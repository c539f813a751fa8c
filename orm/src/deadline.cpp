#include <holdfast/orm/deadline.hpp>
#include <holdfast/orm/detail/limits.hpp>

#include <algorithm>

namespace holdfast::detail {
namespace {

thread_local std::optional<std::chrono::steady_clock::time_point> thread_deadline;

}  // namespace

DeadlineScope::DeadlineScope(std::chrono::milliseconds limit) noexcept : outer_{thread_deadline} {
    const auto own = std::chrono::steady_clock::now() + bounded(limit, longest_timeout);
    thread_deadline = std::min(own, outer_.value_or(own));
}

DeadlineScope::~DeadlineScope() {
    thread_deadline = outer_;
}

std::optional<std::chrono::milliseconds> time_left() noexcept {
    if (!thread_deadline) {
        return std::nullopt;
    }
    return bounded(std::chrono::ceil<std::chrono::milliseconds>(*thread_deadline - std::chrono::steady_clock::now()));
}

std::chrono::milliseconds within_deadline(std::chrono::milliseconds wanted) noexcept {
    return std::min(wanted, time_left().value_or(wanted));
}

}  // namespace holdfast::detail
