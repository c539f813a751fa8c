#pragma once

#include <pqxx/pqxx>

namespace holdfast::bench {

/// Runs a libpqxx transaction again after each serialization failure or deadlock.
template <class Transaction>
auto with_retries(const Transaction& transaction) {
    while (true) {
        try {
            return transaction();
        } catch (const pqxx::serialization_failure&) {
        } catch (const pqxx::deadlock_detected&) {
        }
    }
}

}  // namespace holdfast::bench
