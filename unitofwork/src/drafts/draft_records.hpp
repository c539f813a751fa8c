#pragma once

#include "tracking/context.hpp"

#include <optional>
#include <string>
#include <vector>

namespace holdfast::detail {

/// How a table was mapped when a draft was written.
struct StoredLayout {
    std::string table;
    std::vector<std::string> columns;
    std::vector<StoredLayout> children;

    friend bool operator==(const StoredLayout&, const StoredLayout&) = default;
};

/// One aggregate as a draft has it.
struct StoredEntry {
    Entry* entry;
    Entry::Flags flags;
    std::optional<Record> base;
    std::optional<Record> mine;
};

/// Fits a draft's records to today's mapping, and makes their objects.
class DraftRecords {
public:
    explicit DraftRecords(Context& context) : context_{&context} {}

    /// Entities are numbered in the order of these calls.
    void add_entity(const Table& table, StoredLayout layout);

    void add(std::size_t entity, StoredEntry stored);

    /// Loads what the draft did not have, in a round trip for each entity that has gained something.
    void finish();

private:
    struct Entity {
        const Table* table;
        StoredLayout layout;
        bool unchanged;
        std::vector<const Column*> gained{};
        bool gained_children = false;
        std::vector<StoredEntry> waiting{};
    };

    static void restore(const Entity& entity, StoredEntry stored);

    Context* context_;
    std::vector<Entity> entities_;
};

}  // namespace holdfast::detail
