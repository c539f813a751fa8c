#pragma once

#include <holdfast/mappers/reader.hpp>
#include <holdfast/orm/detail/process_local.hpp>
#include "rows/record.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

namespace holdfast::detail {

struct DrawnKey {
    const Table* table;
    std::size_t column;
    std::string value;
};

/// How many of the table's rows got a key that no other row can have had.
std::size_t count_fresh_keys(const Table& table, std::span<const DrawnKey> drawn);

/// A root object, with its table.
struct RootObject {
    const Table* table;
    void* object;
    const Record* base = nullptr;  ///< Null if it is new.
};

/// Keys drawn from sequences ahead of need. Blocks grow with use, so a process wastes no more than it has used.
/// Other defaults may depend on the time or on settings, so their keys are drawn when they are needed.
class KeyBlocks {
public:
    /// Gives every unset key in the aggregates a value, in at most one round trip for each column.
    /// Adds them to `drawn`.
    void fill(std::span<const RootObject> roots, const Source& source, std::vector<DrawnKey>& drawn) const;

    /// Gives up the keys in hand if the failure may come from one of them: a restore can set all sequences back.
    void heed(const ErrorFacts& failure) const;

private:
    struct Block {
        std::deque<std::int64_t> keys;
        std::size_t next_size = 8;
    };

    struct Blocks {
        std::mutex mutex;
        std::unordered_map<const Column*, Block> by_column;
    };

    std::int64_t draw(const Column& column, std::size_t wanted, const Source& source) const;

    ProcessLocal<Blocks> blocks_;
};

}  // namespace holdfast::detail
