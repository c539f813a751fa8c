#pragma once

#include "model/key_graph.hpp"

#include <vector>

namespace holdfast::detail {

/// The ways by which a write to the table would have the database change rows of other aggregates.
std::vector<Cascade> find_cascades(const KeyGraph& graph, const Table& table);

}  // namespace holdfast::detail
