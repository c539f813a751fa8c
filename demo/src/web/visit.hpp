#pragma once

#include "http/message.hpp"
#include "storage/database.hpp"

#include <array>
#include <string>

namespace order_entry::web {

using http::Response;

/// Who can sign in. The name is part of each address, not a cookie, so two windows of one browser can be two clerks.
inline constexpr std::array clerk_names{"Alma", "Boris", "Chen", "Dara"};

/// One request, and what is known about it.
struct Visit {
    const Database& db;
    const http::Request& request;
    std::string csrf_token{};
    std::string clerk{};  ///< Empty before signing in.
    std::string id{};     ///< What stands in the place of the route's `{}`.

    /// The start of this clerk's addresses.
    std::string home() const { return "/as/" + clerk; }
};

}  // namespace order_entry::web
