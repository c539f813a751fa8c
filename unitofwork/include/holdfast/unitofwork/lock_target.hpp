#pragma once

#include <holdfast/mappers/key.hpp>
#include <holdfast/orm/reports.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <typeinfo>
#include <utility>

namespace holdfast {

struct LockOptions {
    LockMode mode = LockMode::exclusive;
    std::optional<std::chrono::milliseconds> lease{};  ///< Instead of the entity's or the database's.
    std::optional<std::chrono::milliseconds> wait{};   ///< Instead of the database's.
};

/// Something to lock: a name, or what `aggregate` returns. A mode given here counts before that of the call.
struct LockTarget {
    LockTarget(const char* any_name) : name{any_name} {}
    LockTarget(std::string any_name, std::optional<LockMode> own_mode = {})
        : name{std::move(any_name)}, mode{own_mode} {}

    std::string name;
    std::optional<LockMode> mode{};
    const std::type_info* type = nullptr;
    std::optional<Key> key{};
};

/// The aggregate with this key or, if `T` is mapped as a child, the one that the child with this key is in.
template <class T>
LockTarget aggregate(Key key, std::optional<LockMode> mode = {}) {
    LockTarget target{"", mode};
    target.type = &typeid(T);
    target.key = std::move(key);
    return target;
}

}  // namespace holdfast
