#pragma once

#include "check/effects.hpp"

#include <string>
#include <string_view>

// The safe way to do what a statement does. Only this goes by its text; the verdict goes by its effects.
namespace holdfast::detail {

/// For a statement that goes through a table while `lock` keeps others out.
std::string advice_on_blocking(std::string_view statement, const BlockingLock& lock, bool rewrites);

std::string advice_on_lost_name(const SchemaChange& change);

inline constexpr const char* advice_on_backfill =
    "Change a few thousand rows at a time, by ranges of the key, each in a transaction of its own.";

}  // namespace holdfast::detail
