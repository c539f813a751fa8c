#pragma once

#include "tracking/entry.hpp"

namespace holdfast::detail {

/// Of the entry's loaded state: `version-digest`, and `.digest` of the counters if there are any.
ETag make_etag(const Entry& entry);

/// Notes that the user's edits rest on `etag`, if the loaded state has another.
void expect_etag(Entry& entry, const ETag& etag);

/// The integer version that the tag shows, if it shows one.
Value version_in(const ETag& etag);

}  // namespace holdfast::detail
