#pragma once

#include <holdfast/orm/batch.hpp>

#include <string_view>

namespace holdfast::detail {

/// What the SQL function `holdfast.refuse(reason)` raises. A check calls it when it fails, which aborts the whole
/// batch.
inline constexpr std::string_view refusal_sqlstate = "HF001";

inline bool is_refusal(const Failure& failure) {
    return failure.facts.sqlstate == refusal_sqlstate;
}

}  // namespace holdfast::detail
