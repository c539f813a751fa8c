#pragma once

#include "workload.hpp"

#include <holdfast/testing/plain_connection.hpp>

#include <string>

namespace holdfast::bench::tpcc {

/// Makes the nine tables and their first rows, which are the same each time.
void populate(testing::PlainConnection& database, const Scale& scale);

/// Ends the benchmark unless the twelve consistency conditions of clause 3.3.2 hold.
void require_consistency(testing::PlainConnection& database, const Scale& scale, const std::string& contender);

/// A digest of what the transactions have stored, less all that depends on the order of their commits.
std::string digest_of(testing::PlainConnection& database);

}  // namespace holdfast::bench::tpcc
