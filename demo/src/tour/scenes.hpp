#pragma once

#include "desk/desk.hpp"
#include "tour/stage.hpp"

#include <string>

namespace order_entry::tour {

/// The rows that one tour adds for itself. It changes no others.
struct Props {
    Database db;
    Id customer{};         ///< With a credit limit of 1000.
    Id order{};            ///< 2 ropes and 1 lamp.
    std::string rope{};    ///< At 10.00.
    std::string lamp{};    ///< At 100.00.
    std::string oar{};     ///< At 10.00, with 7 in stock.
    std::string paddle{};  ///< With 5 in stock.
};

void lost_update_in_sql(const Props& props);
void lost_update_caught(const Props& props);
void inconsistent_read(const Props& props);
void conflict_and_merge(const Props& props);
void phantom_order(const Props& props);
void locked_customer(const Props& props);
void surviving_draft(const Props& props);
void double_submit(const Props& props);

}  // namespace order_entry::tour
