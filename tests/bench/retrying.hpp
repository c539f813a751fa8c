#pragma once

#include <pqxx/pqxx>

namespace holdfast::bench {

/// Runs a libpqxx transaction again after each serialization failure or deadlock.
template <class Transaction>
auto with_retries(const Transaction& transaction) {
    while (true) {
        try {
            return transaction();
        } catch (const pqxx::sql_error& error) {
            if (error.sqlstate() != "40001" && error.sqlstate() != "40P01") {
                throw;
            }
        }
    }
}

}  // namespace holdfast::bench
