#pragma once

#include <cerrno>
#include <system_error>

namespace holdfast::testing {

/// Throws `errno` as an error of `call` unless it `succeeded`.
inline void require_success(bool succeeded, const char* call) {
    if (!succeeded) {
        throw std::system_error{errno, std::generic_category(), call};
    }
}

}  // namespace holdfast::testing
