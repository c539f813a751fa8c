#pragma once

#include <string>
#include <string_view>

namespace holdfast::detail {

/// SHA-256 of `bytes`, in 64 hexadecimal digits.
std::string sha256(std::string_view bytes);

/// 128 unguessable bits, in 32 hexadecimal digits.
std::string random_id();

}  // namespace holdfast::detail
