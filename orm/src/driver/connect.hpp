#pragma once

#include <chrono>
#include <string>

struct pg_conn;

namespace holdfast::detail {

/// Opens a connection, which the caller owns. Throws `UsageError` or `Unavailable`, and never quotes the URL.
pg_conn* connect(const std::string& url, std::chrono::seconds timeout);

}  // namespace holdfast::detail
