#pragma once

// A reference that is set must lead to a row which its writer could load: one of the same tenant, and not marked as
// deleted. A foreign key cannot tell the second, nor the first by the id alone, so the commit looks.

#include "write/row_writes.hpp"

#include <holdfast/orm/batch.hpp>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace holdfast::detail {

struct ReferenceCheck {
    Statement statement;
    const Reference* reference;
    std::string key;  ///< Of the target, if the statement is for one.

    [[noreturn]] void throw_violation() const;
};

/// The keys to which `writes` set each reference that needs a check, in the order of the tables.
using ReferredKeys = std::map<std::pair<std::size_t, const Reference*>, std::set<std::string>>;
ReferredKeys referred_keys(const std::vector<RowWrite>& writes);

/// The statements that refuse unless the references which `writes` set lead to such rows. They follow the writes.
std::vector<ReferenceCheck> check_references(const std::vector<RowWrite>& writes);

}  // namespace holdfast::detail
