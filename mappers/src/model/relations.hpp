#pragma once

// How a model's tables hang together, as far as that can be told without a database.

#include <holdfast/mappers/model.hpp>
#include "model/table.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::detail {

/// `columns` of `table` repeat `target_columns` of `target`.
struct Relation {
    const TableDescription* table;
    Columns columns;
    const TableDescription* target;
    Columns target_columns;
};

/// The parent's columns that the child's link repeats, if the link has as many.
Columns linked_columns(const TableDescription& child, const TableDescription& parent);

/// What a reference that `table` declares stands for. Empty if its target or a member is not mapped.
std::optional<Relation> find_reference(const Model& model, const TableDescription& table,
                                       const ReferenceDescription& reference);

/// The columns of each of a root's scopes. If it declares any, its key is one. The tenant is part of each, and is one
/// alone. Throws `UsageError` for an unmapped member.
std::vector<Columns> scopes_of(const TableDescription& root);

/// From a child to its parent. Throws `UsageError` if the link does not fit the parent's key.
Relation link_relation(const TableDescription& child, const TableDescription& parent);

/// Like `find_reference`, but throws `UsageError`.
Relation reference_relation(const Model& model, const TableDescription& table, const ReferenceDescription& reference);

/// The columns' quoted names, each after `prefix`, with commas between.
std::string quoted_columns(const TableDescription& table, const Columns& columns, std::string_view prefix = "");

}  // namespace holdfast::detail
