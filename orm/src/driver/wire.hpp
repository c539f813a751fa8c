#pragma once

#include <holdfast/orm/connection.hpp>

#include "driver/libpqxx_adapter.hpp"

#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace holdfast::detail {

/// Talks to the server through libpq's pipeline mode, which libpqxx lacks. No wait outlasts the patience.
class Wire {
public:
    Wire(const std::string& url, const Timeouts& timeouts, Observer observer);

    /// Sends the statements with one Sync. The server skips those after the first that fails.
    Outcome exchange(std::span<const Statement* const> statements);

    Result exchange(const Statement& statement);

    std::size_t copy_in(const std::string& copy_statement, const CopySource& source);

    void lend(const std::function<void(pqxx::transaction_base&)>& work);

    TransactionStatus status() const noexcept;

    /// Whether the server has hung up on this idle connection, or it has been retired. Costs no round trip.
    bool worn_out() const noexcept;

    /// Has the pool close this connection rather than lend it again.
    void retire() noexcept { retired_ = true; }

    void allow_named_statements() noexcept { may_name_ = true; }
    int announced_backend() const noexcept;

private:
    bool send(const Statement& statement);
    void receive(const std::vector<bool>& named_now, std::span<const Statement* const> statements, Outcome& outcome);
    Failure refusal(const pg_result* error);
    pg_result* next_result();
    void flush();
    void wait(short events);
    [[noreturn]] void hang_up(const std::string& cause);
    void check(int libpq_status);

    pg_conn* connection_;
    PqxxOwner owner_;
    std::chrono::milliseconds patience_;
    Observer observer_;
    std::unordered_map<std::string, std::string> names_;
    std::vector<const char*> parameters_;
    std::size_t names_made_ = 0;
    std::size_t unflushed_ = 0;
    bool may_name_ = false;
    bool retired_ = false;
    bool broken_ = false;
};

}  // namespace holdfast::detail
