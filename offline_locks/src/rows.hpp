#pragma once

#include <holdfast/offline_locks/policy.hpp>
#include <holdfast/orm/result.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace holdfast::detail::locks {

/// The columns that `read_lock` expects first. `read_waiter` expects the first five of the same kind.
inline constexpr std::string_view lock_columns = "resource, mode, owner, user_name, taken_at, expires_at, token";

std::string_view mode_name(LockMode mode);
Lock read_lock(const Result& result, std::size_t row);
LockWaiter read_waiter(const Result& result, std::size_t row);

/// `names` as an array parameter. Throws `ValueError` for a name with a NUL.
std::string name_array(std::span<const std::string> names);

}  // namespace holdfast::detail::locks
