#pragma once

#include "sql/statements.hpp"

#include <holdfast/orm/connection.hpp>

#include <chrono>
#include <string>

namespace holdfast::detail {

inline constexpr Timeouts unlimited_work{.statement = {}, .idle_in_transaction = {}};

/// Runs a file's statements as psql would, but lets none of them wait long for a lock.
class Worker {
public:
    /// Takes Holdfast's own settings off `connection`.
    Worker(Connection& connection, std::chrono::milliseconds lock_timeout);

    void run(const SqlStatement& statement);

    /// Rolls back, if a transaction is open.
    void roll_back();

    /// Whether `statement`, if it fails now, leaves nothing behind.
    bool fails_cleanly(const SqlStatement& statement) const;

private:
    void limit_lock_waits(bool limited);

    Connection* connection_;
    std::chrono::milliseconds lock_timeout_;
    std::string own_lock_timeout_;  // as the server shows it
    bool lock_timeout_is_set_ = true;
};

void set_lock_timeout(Connection& connection, std::chrono::milliseconds timeout);

/// Checks what is deferred, and then undoes the role and the settings that a migration chose in this transaction.
void return_to_own_identity(Connection& connection);

/// Throws `DatabaseError` if the index that `statement` names is there but invalid, as IF NOT EXISTS does not notice.
void require_valid_index(Connection& connection, const SqlStatement& statement);

}  // namespace holdfast::detail
