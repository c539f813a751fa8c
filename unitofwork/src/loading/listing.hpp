#pragma once

// Lists in a business transaction. It keeps the server's digest of each, and none of the rows.

#include "tracking/context.hpp"

#include <cstdint>
#include <functional>

namespace holdfast::detail {

/// With `total`, it also counts the rows on all pages.
Result fetch_list(Context& context, const ListRequest& request, std::int64_t* total);

void stream_list(Context& context, const ListRequest& request, const std::function<void(const Result&)>& take);

}  // namespace holdfast::detail
