#pragma once

#include <holdfast/mappers/model.hpp>
#include "model/table.hpp"
#include "rows/immutable_cache.hpp"
#include "rows/key_blocks.hpp"

#include <atomic>
#include <deque>
#include <string_view>
#include <typeindex>
#include <unordered_map>

namespace holdfast::detail {

/// A model that has been checked against one database, with what that database's users share. Thread-safe.
class Schema {
public:
    /// Throws one `UsageError` that lists every mismatch.
    Schema(Model model, const Catalog& catalog);
    Schema(const Schema&) = delete;
    Schema& operator=(const Schema&) = delete;
    ~Schema() = default;

    /// The names to read the catalog for.
    static std::vector<TableName> table_names(const Model& model);

    /// Throws `UsageError` unless `type` is mapped as a root.
    const Table& root(const std::type_info& type) const;
    const Table* find_root(const std::type_info& type) const;

    /// Every table, each root followed by its family.
    const std::deque<Table>& tables() const noexcept { return tables_; }

    const KeyBlocks& keys() const noexcept { return keys_; }
    const ImmutableCache& cache() const noexcept { return cache_; }

    /// Whether this is the first call. Only one caller tries to record the duties.
    bool claim_recording() const noexcept { return !recording_claimed_.load() && !recording_claimed_.exchange(true); }
    void release_recording() const noexcept { recording_claimed_ = false; }

private:
    Model model_;
    std::deque<Table> tables_;
    std::unordered_map<std::type_index, const Table*> roots_;
    KeyBlocks keys_;
    ImmutableCache cache_;
    mutable std::atomic<bool> recording_claimed_{false};
};

}  // namespace holdfast::detail
