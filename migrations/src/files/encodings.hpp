#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace holdfast::detail {

/// One spelling for an encoding as PostgreSQL or Java names it. Empty for those that mean no conversion to UTF-8.
std::string encoding_called(std::string_view name);

/// The first encoding other than UTF-8 that `bytes` set as `client_encoding`, or empty.
std::string client_encoding_in(std::string_view bytes);

/// Empty if the encoding is unknown, or if `bytes` are not in it.
std::optional<std::string> to_utf8(std::string bytes, const std::string& encoding);

}  // namespace holdfast::detail
