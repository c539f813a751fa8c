#pragma once

#include <holdfast/orm/errors.hpp>

#include <cstdint>

namespace holdfast::detail::forms {

/// Throws `ValueError` unless PostgreSQL's `numeric` holds so many digits before and after the point.
inline void require_numeric_size(std::int64_t whole_digits, std::int64_t scale) {
    if (whole_digits > 131'072 || scale > 16'383) {
        throw ValueError{
            "Cannot make a decimal number: PostgreSQL holds at most 131072 digits before the point and 16383 after "
            "it."};
    }
}

}  // namespace holdfast::detail::forms
