#include "rows.hpp"

#include <holdfast/offline_locks/detail/protocol.hpp>

#include <algorithm>
#include <tuple>

namespace holdfast::detail::locks {
namespace {

LockMode read_mode(const Result& result, std::size_t row) {
    return result.cell(row, 1) == mode_name(LockMode::shared) ? LockMode::shared : LockMode::exclusive;
}

}  // namespace

std::string_view mode_name(LockMode mode) {
    return mode == LockMode::shared ? "shared" : "exclusive";
}

Lock read_lock(const Result& result, std::size_t row) {
    return {.resource = result.get<std::string>(row, 0),
            .mode = read_mode(result, row),
            .owner = result.get<std::string>(row, 2),
            .user = result.get<std::string>(row, 3),
            .taken_at = result.get<Timestamp>(row, 4),
            .expires_at = result.get<Timestamp>(row, 5),
            .token = result.get<std::int64_t>(row, 6)};
}

LockWaiter read_waiter(const Result& result, std::size_t row) {
    return {.resource = result.get<std::string>(row, 0),
            .mode = read_mode(result, row),
            .owner = result.get<std::string>(row, 2),
            .user = result.get<std::string>(row, 3),
            .since = result.get<Timestamp>(row, 4)};
}

std::vector<Lock> read_locks(const Result& result) {
    std::vector<Lock> locks;
    locks.reserve(result.size());
    for (std::size_t row = 0; row < result.size(); ++row) {
        locks.push_back(read_lock(result, row));
    }
    std::ranges::sort(locks, {}, [](const Lock& lock) { return std::tie(lock.resource, lock.token); });
    return locks;
}

std::string name_array(std::span<const std::string> names) {
    ArrayLiteral literal;
    for (const std::string& name : names) {
        literal.add(to_value(name));
    }
    return std::move(literal).finish();
}

}  // namespace holdfast::detail::locks
