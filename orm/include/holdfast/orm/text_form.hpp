#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace holdfast {

/// One value in PostgreSQL's text form; empty for NULL.
using Value = std::optional<std::string>;

/// A `Value` that does not own its text.
using ValueView = std::optional<std::string_view>;

}  // namespace holdfast
