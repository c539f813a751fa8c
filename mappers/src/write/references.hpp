#pragma once

// A reference that is set must lead to a row which its writer could load: one of the same tenant. A foreign key on the
// id alone cannot tell, so the commit looks.

#include "write/row_writes.hpp"

#include <holdfast/orm/batch.hpp>

#include <string>
#include <vector>

namespace holdfast::detail {

struct ReferenceCheck {
    Statement statement;
    const Reference* reference;
    std::string key;  ///< Of the target, if the statement is for one.

    [[noreturn]] void throw_violation() const;
};

/// The statements that refuse unless the references which `writes` set lead to such rows. They follow the writes.
std::vector<ReferenceCheck> check_references(const std::vector<RowWrite>& writes);

}  // namespace holdfast::detail
