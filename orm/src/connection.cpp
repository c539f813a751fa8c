#include <holdfast/orm/connection.hpp>

#include "session.hpp"

namespace holdfast {

Connection::Connection(const std::string& url, const Timeouts& timeouts, const Observer& observer)
    : session_{std::make_unique<detail::Session>(url, timeouts, observer)} {}

Connection::~Connection() = default;

Result Connection::execute(const Statement& statement) {
    session_->may_have_changed();
    return session_->wire().exchange(statement);
}

std::size_t Connection::copy_in(const std::string& copy_statement, const CopySource& source) {
    return session_->wire().copy_in(copy_statement, source);
}

TransactionStatus Connection::status() const noexcept {
    return session_->wire().status();
}

void Connection::reset() {
    session_->reset();
}

}  // namespace holdfast
