#pragma once

// Copying between users' objects and records. A value that does not fit is a ValueError naming table, column and key.

#include <holdfast/orm/result.hpp>
#include "rows/record.hpp"

#include <cstddef>
#include <vector>

namespace holdfast::detail {

/// Null if the place is in a part that is absent. Constness is the caller's affair: nothing here writes.
void* locate(const Table& table, const void* object, const Place& place);

/// The member of `parent` that holds the rows of `child`, and how to reach into it.
void* holder_of(const Table& child, const void* parent);
const HolderAccess& access_of(const Table& child);

/// The object's state. Where it is the same as in `base`, and in columns that users cannot set, it has `base`'s very
/// text, so that comparing the two records finds exactly the changes. `base` is null for a new root, which
/// gets `tenant` if its table has one.
Record extract(const Table& table, const void* object, const Record* base, ValueView tenant = {});

/// The value of one column alone.
Value extract(const Table& table, const void* object, std::size_t column);

/// The object's key alone.
std::string key_of_object(const Table& table, const void* object, const Tenancy& tenancy);

enum class Children { in_place, afresh };

/// Sets the object's mapped members. `in_place` is for a record with the object's own children in the same order.
/// A NULL in one of the `unknown` columns leaves a member that cannot hold it as it is.
void populate(const Table& table, const Record& record, void* object, Children children = Children::afresh,
              const std::vector<const Column*>& unknown = {});

/// The same for the row's own columns alone, all of which count as unknown.
void populate_own(const Table& table, const std::vector<Value>& values, void* object);

/// The same after a commit of the object, for the members that may differ from what was sent.
void populate_generated(const Table& table, const Record& record, void* object);

/// The same for a table with no children, straight from a result.
void populate(const Table& table, const Result& result, std::size_t row, void* object);

/// A key member that waits for a value from its column's default.
struct UnsetKey {
    const Table* table;
    std::size_t column;
    void* member;
};

/// Adds those of one aggregate.
void find_unset_keys(const Table& table, void* object, const Record* base, std::vector<UnsetKey>& found);

}  // namespace holdfast::detail
