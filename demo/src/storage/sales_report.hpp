#pragma once

#include "storage/database.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace order_entry {

struct Sales {
    std::string name{};
    std::int64_t units{};
    Money revenue{};
};

/// The uncancelled orders, added up in two ways. Both lists come from one snapshot, so their totals agree.
struct SalesReport {
    std::vector<Sales> by_product{};
    std::vector<Sales> by_customer{};
};

SalesReport sales_report(const Database& db);

}  // namespace order_entry
