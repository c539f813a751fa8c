#pragma once

#include "http/message.hpp"
#include "storage/database.hpp"

namespace order_entry::web {

/// Answers one request. It keeps nothing afterwards, so any thread of any process can take the next.
http::Response respond(const Database& db, const http::Request& request);

}  // namespace order_entry::web
