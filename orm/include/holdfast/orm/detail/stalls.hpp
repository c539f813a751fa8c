#pragma once

// A backend that waits for the rest of a batch runs no timeout, so a frozen client or a dead link would keep its locks
// for good. Those who wait for them end that backend. Each batch is all or nothing, so this loses no work.

#include <holdfast/orm/connection.hpp>

#include <string>

namespace holdfast::detail {

/// Ends the backends that hold someone up while their client is silent, as `Timeouts::stalled` says. A backend counts
/// as Holdfast's once it has written to one of Holdfast's own tables. It uses a connection of its own, since the
/// pool's may all be waiting, and reports no failure.
void end_stalled_backends(const std::string& url, const Timeouts& timeouts);

/// Lets others end this system transaction also between its round trips.
Statement accept_stall_limit();

}  // namespace holdfast::detail
