#include <holdfast/orm/connection.hpp>
#include <holdfast/orm/detail/limits.hpp>

#include "driver/session.hpp"

namespace holdfast {
namespace {

/// Outside a transaction a statement commits itself, so one whose answer is lost may have been stored.
template <class Send>
auto doubting_lost_answer(const Connection& connection, const Send& send) {
    const bool commits_itself = connection.status() == TransactionStatus::idle;
    try {
        return send();
    } catch (const Unavailable& lost) {
        if (!commits_itself || connection.status() != TransactionStatus::disconnected) {
            throw;
        }
        ErrorFacts facts = lost.facts();
        facts.stored = Stored::unknown;
        throw Unavailable{std::string{lost.what()} + " The statement may have taken effect, so look first.", facts};
    }
}

Timeouts usable(Timeouts timeouts) {
    if (timeouts.statement.count() < 0 || timeouts.idle_in_transaction.count() < 0) {
        throw UsageError{"Cannot connect with a negative timeout. Give zero for no limit."};
    }
    timeouts.connect = detail::bounded(timeouts.connect, detail::longest_timeout);
    timeouts.statement = detail::bounded(timeouts.statement, detail::longest_timeout);
    timeouts.idle_in_transaction = detail::bounded(timeouts.idle_in_transaction, detail::longest_timeout);
    return timeouts;
}

}  // namespace

Connection::Connection(const std::string& url, const Timeouts& timeouts, const Observer& observer)
    : session_{std::make_unique<detail::Session>(url, usable(timeouts), observer)} {}

Connection::~Connection() = default;

Result Connection::execute(const Statement& statement) {
    session_->may_have_changed();
    return doubting_lost_answer(*this, [&] { return session_->wire().exchange(statement); });
}

std::size_t Connection::copy_in(const std::string& copy_statement, const CopySource& source) {
    return doubting_lost_answer(*this, [&] { return session_->wire().copy_in(copy_statement, source); });
}

TransactionStatus Connection::status() const noexcept {
    return session_->wire().status();
}

void Connection::reset() {
    session_->reset();
}

}  // namespace holdfast
