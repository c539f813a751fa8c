#pragma once

#include "workload.hpp"

#include <functional>
#include <optional>
#include <string>

namespace holdfast::bench::tpcc {

/// One client of a contender. Both calls try again by themselves until they have an outcome.
struct Terminal {
    /// Clause 2.4.2. Gives nothing, and stores nothing, if an item does not exist.
    std::function<std::optional<Confirmation>(const NewOrder&)> enter;

    /// Clause 2.5.2.
    std::function<void(const Payment&)> pay;
};

/// Its copies share one `Database`.
Terminal holdfast_terminal(const std::string& url, const Scale& scale);

/// Prepared statements, one for each row that is written.
Terminal libpqxx_terminal(const std::string& url);

/// The same, but one statement takes all of an order's lines as arrays.
Terminal libpqxx_arrays_terminal(const std::string& url);

/// The limit: one call of a stored procedure for each transaction.
Terminal procedures_terminal(const std::string& url);

}  // namespace holdfast::bench::tpcc
