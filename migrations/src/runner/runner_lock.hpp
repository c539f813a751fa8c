#pragma once

#include <holdfast/migrations/migrator.hpp>
#include <holdfast/orm/connection.hpp>

#include <string>

namespace holdfast::detail {

/// One runner's turn at a database. It lasts as long as `control`, a connection that runs no migration itself.
///
/// Each migration gets a new connection, so that nothing leaks from one into the next. Those hold a second, shared
/// lock, by which the next runner knows when the server has stopped working for one that died.
class RunnerLock {
public:
    /// Waits for the turn. Throws `UsageError` behind a pooler in transaction mode.
    RunnerLock(Connection& control, const std::string& url, const MigratorOptions& options);

    /// Makes `worker` part of this turn. Throws `Unavailable` if the turn has been lost.
    void enlist(Connection& worker) const;

    Connection& control() const noexcept { return *control_; }

private:
    Connection* control_;
};

/// Has the server notice soon, even in the middle of a statement, that this process or its machine is gone.
void watch_for_disconnect(Connection& connection);

void notify(const MigratorOptions& options, const std::string& notice);

}  // namespace holdfast::detail
