#pragma once

#include "tracking/work.hpp"

namespace holdfast::detail {

/// Of the entry's loaded state: `version-digest`, and `.digest` of the counters if there are any.
ETag make_etag(const Entry& entry);

/// Counters count only if the entry depends on one.
bool matches_etag(const Entry& entry, const ETag& etag);

/// The integer version that the tag shows, if it shows one.
Value version_in(const ETag& etag);

}  // namespace holdfast::detail
