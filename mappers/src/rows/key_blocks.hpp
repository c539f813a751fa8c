#pragma once

#include <holdfast/orm/batch.hpp>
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
    std::int64_t value;
};

/// A root object, with its table.
struct RootObject {
    const Table* table;
    void* object;
    const Record* base = nullptr;  ///< Null if it is new.
};

/// Keys drawn from sequences ahead of need. Blocks grow with use, so a process wastes no more than it has used.
class KeyBlocks {
public:
    /// Gives every unset key in the aggregates a value, in at most one round trip for each sequence.
    /// Adds them to `drawn`.
    void fill(std::span<const RootObject> roots, Executor& executor, std::vector<DrawnKey>& drawn) const;

private:
    struct Block {
        std::deque<std::int64_t> keys;
        std::size_t next_size = 8;
    };

    struct Blocks {
        std::mutex mutex;
        std::unordered_map<const Column*, Block> by_column;
    };

    std::int64_t draw(const Column& column, std::size_t wanted, Executor& executor) const;

    ProcessLocal<Blocks> blocks_;
};

}  // namespace holdfast::detail
