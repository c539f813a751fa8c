#pragma once

// The only header that brings in libpqxx; holdfast.hpp does not include it.

#include <holdfast/orm/system_transaction.hpp>

#include <pqxx/pqxx>

#include <functional>

namespace holdfast {

/// Runs your own libpqxx code inside `transaction`. Its `commit()` and `abort()` do nothing: the system transaction
/// decides. A server or connection error that leaves `work` comes out as the matching Holdfast error.
void with_pqxx(SystemTransaction& transaction, const std::function<void(pqxx::transaction_base&)>& work);

}  // namespace holdfast
