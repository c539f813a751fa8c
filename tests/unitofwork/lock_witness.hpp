#pragma once

#include "shop.hpp"

#include <string>

namespace holdfast::testing {

/// Each live offline lock as "resource|mode|user", less the schema's name.
inline Lines live_locks(PlainConnection& server) {
    return server.rows(
        "SELECT replace(resource, 'public.', ''), mode, user_name FROM holdfast.locks "
        "WHERE expires_at > clock_timestamp() ORDER BY resource, user_name");
}

inline void lapse_locks_of(PlainConnection& server, const std::string& user) {
    server.run("UPDATE holdfast.locks SET expires_at = clock_timestamp() WHERE user_name = '" + user + "'");
}

}  // namespace holdfast::testing
