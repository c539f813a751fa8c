#pragma once

#include <holdfast/mappers/reader.hpp>
#include "model/table.hpp"

#include <functional>

namespace holdfast::detail {

/// These two give bound queries: the list itself, and the count of its rows on all pages.
QueryDescription bind_list(const Table& table, const ListRequest& request, const Tenancy& tenancy);
QueryDescription bind_total(const Table& table, const ListRequest& request, const Tenancy& tenancy);

/// Hands `take` the rows that `select` gives, about 1,000 at a time, with the source that is in the same snapshot.
void read_by_cursor(const Source& source, Statement select,
                    const std::function<void(const Result&, const Source&)>& take);

}  // namespace holdfast::detail
