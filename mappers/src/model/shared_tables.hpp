#pragma once

// What follows from several mappings reaching the same rows, through views, partitions or inheritance.

#include "model/columns.hpp"

#include <deque>

namespace holdfast::detail {

/// Whether a write through the entity `root`, which is a view, could pass by the version or the locks of another.
bool passes_other_entity(const Table& root, const std::deque<Table>& tables, const Catalog& catalog);

/// Gives each root its gates, and finds the tables that have two writable mappings.
void resolve_gates(std::deque<Table>& tables, const Catalog& catalog, Mismatches& mismatches);

}  // namespace holdfast::detail
