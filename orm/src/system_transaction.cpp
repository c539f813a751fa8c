#include <holdfast/orm/detail/backoff.hpp>
#include <holdfast/orm/system_transaction.hpp>

#include "driver/session.hpp"

namespace holdfast {

SystemTransaction::SystemTransaction(Pool& pool, const TransactionOptions& options)
    : connection_{pool.borrow()}, options_{options} {
    connection_->session().begin(options);
}

Outcome SystemTransaction::attempt(const Batch& batch) {
    return connection().session().run_nested(batch);
}

Result SystemTransaction::execute(const Statement& statement) {
    return connection().execute(statement);
}

void SystemTransaction::savepoint(const std::function<void()>& work) {
    execute({"SAVEPOINT holdfast"});
    try {
        work();
        execute({"RELEASE holdfast"});
    } catch (...) {
        if (connection().status() != TransactionStatus::disconnected) {
            execute({"ROLLBACK TO holdfast"});
            execute({"RELEASE holdfast"});
        }
        throw;
    }
}

void SystemTransaction::savepoint(const Settings& settings, const std::function<void()>& work) {
    savepoint([&] { connection().session().run_under(settings, work); });
}

void SystemTransaction::commit() {
    detail::Session& session = connection().session();
    const BorrowedConnection ending = std::move(connection_);
    session.commit();
}

Connection& SystemTransaction::connection() {
    if (!connection_) {
        throw UsageError{"Cannot use a system transaction that has ended. Begin another."};
    }
    return *connection_;
}

void detail::transact(Pool& pool, const TransactionOptions& options,
                      const std::function<void(SystemTransaction&)>& work) {
    constexpr int most_runs = 10;
    for (int run = 1;; ++run) {
        try {
            SystemTransaction transaction{pool, options};
            work(transaction);
            transaction.commit();
            return;
        } catch (const Error& error) {
            if (!error.facts().transient || error.stored() != Stored::no || run == most_runs) {
                throw;
            }
        }
        back_off(run - 1);
    }
}

}  // namespace holdfast
