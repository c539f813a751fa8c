#pragma once

#include "tracking/entry.hpp"

#include <holdfast/unitofwork/changes.hpp>

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace holdfast::detail {

/// Gives an aggregate's object the other side of one clash after another. It knows where each row is, so that a clash
/// costs only as much as the row that it is on. It points into the entry's base.
class Concessions {
public:
    /// The entry must be present, with a base and with all its keys.
    explicit Concessions(const Entry& entry);

    /// Returns false if the user has since added, removed or moved rows on the way there.
    bool make(const Clash& clash);

private:
    /// One that either side has.
    struct Row {
        const Table* table;
        Row* parent = nullptr;
        std::size_t collection = 0;
        const Record* theirs = nullptr;
        std::optional<std::vector<Value>> own_key{};  ///< As the object has it; empty if the object lacks the row.
        std::size_t place = 0;                        ///< Where it was last seen among its siblings.
        std::vector<std::vector<Row*>> children{};    ///< The object's, in its order.
    };

    void survey(Row& row, const Record* mine, void* object);

    /// These give null for what the object lacks, or if it is no longer as it was surveyed.
    void* holder_in(Row& parent, std::size_t collection);
    void* object_of(Row& row);

    void take_field(Row& row, const std::string& column);
    void take_order(Row& parent, const Table& table);
    void take_row(Row& row);

    const Entry* entry_;
    std::deque<Row> rows_;
    std::multimap<std::pair<const Table*, std::string>, Row*> by_key_;  ///< Each side may have it under another parent.
    bool outdated_ = false;
};

}  // namespace holdfast::detail
