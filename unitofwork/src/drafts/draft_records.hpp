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

/// Fits a draft's records to today's mapping, and makes their objects.
class DraftRecords {
public:
    explicit DraftRecords(Context& context) : context_{&context} {}

    /// Entities are numbered in the order of these calls.
    void add_entity(const Table& table, StoredLayout layout);

    void add(Entry& entry, std::size_t entity, std::optional<Record> base, std::optional<Record> mine);

    /// Loads what the draft did not have, in a round trip for each entity that has gained something.
    void finish();

private:
    struct Waiting {
        Entry* entry;
        std::optional<Record> mine;
    };

    struct Entity {
        const Table* table;
        StoredLayout layout;
        bool unchanged;
        std::vector<const Column*> gained{};
        bool gained_children = false;
        std::vector<Waiting> waiting{};
    };

    void show(const Entity& entity, Entry& entry, const std::optional<Record>& mine);

    Context* context_;
    std::vector<Entity> entities_;
};

}  // namespace holdfast::detail
