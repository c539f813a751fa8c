#include <holdfast/orm/detail/limits.hpp>
#include <holdfast/orm/errors.hpp>

#include <fmt/core.h>

namespace holdfast::detail {

void require_short_name(std::string_view what, std::string_view name) {
    constexpr std::size_t longest = 2000;
    if (name.size() > longest) {
        throw UsageError{fmt::format("Cannot use this name for {}: it has {} bytes. Use at most {}, or a digest of it.",
                                     what, name.size(), longest)};
    }
}

}  // namespace holdfast::detail
