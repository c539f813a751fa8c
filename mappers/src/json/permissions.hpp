#pragma once

#include "model/table.hpp"

#include <set>
#include <string>
#include <vector>

namespace holdfast::detail {

/// A list of allowed fields, resolved against one aggregate's tables.
class Permissions {
public:
    /// Throws `UsageError` for a name that is no field.
    Permissions(const Table& root, const std::vector<std::string>& names);

    bool may_set(const Column& column) const { return columns_.contains(&column); }

    /// To add, remove and reorder.
    bool may_arrange(const Table& child) const { return collections_.contains(&child); }

private:
    bool allow(const Table& table, std::string_view name);
    void allow_children(const Table& child);

    std::set<const Column*> columns_;
    std::set<const Table*> collections_;
};

}  // namespace holdfast::detail
