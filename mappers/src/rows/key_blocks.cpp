#include "rows/key_blocks.hpp"

#include "rows/objects.hpp"

#include <algorithm>

namespace holdfast::detail {

void KeyBlocks::fill(std::span<const RootObject> roots, Executor& executor, std::vector<DrawnKey>& drawn) const {
    std::vector<UnsetKey> unset;
    for (const RootObject& root : roots) {
        find_unset_keys(*root.table, root.object, root.base, unset);
    }
    // Column by column, in the order in which they were first met. Receipts' digests depend on this order.
    for (auto next = unset.begin(); next != unset.end();) {
        const Column& column = next->table->columns[next->column];
        const auto is_alike = [&](const UnsetKey& key) { return &key.table->columns[key.column] == &column; };
        const auto end = std::stable_partition(std::find_if_not(next, unset.end(), is_alike), unset.end(), is_alike);
        for (; next != end; ++next) {
            const std::int64_t key = draw(column, static_cast<std::size_t>(end - next), executor);
            column.bindings.front().access->set(next->member, std::to_string(key));
            drawn.push_back({next->table, next->column, key});
        }
    }
}

/// `wanted` is how many the caller will ask for, this one included.
std::int64_t KeyBlocks::draw(const Column& column, std::size_t wanted, Executor& executor) const {
    constexpr std::size_t largest_block = 4096;
    Blocks& blocks = blocks_.get();
    std::unique_lock lock{blocks.mutex};
    Block& block = blocks.by_column[&column];
    while (block.keys.empty()) {
        // A smallint has too few values to waste any.
        const std::size_t size = std::max(wanted, column.catalog.type.name == "int2" ? 1 : block.next_size);
        block.next_size = std::min(block.next_size * 2, largest_block);
        lock.unlock();
        const Result fresh =
            executor
                .run({.statements = {sql(
                          "SELECT ARRAY(SELECT nextval($1::regclass) FROM (SELECT generate_series(1, $2)) n)",
                          column.catalog.sequence, size)},
                      .idempotent = true,
                      .keeps_session = true})
                .front();
        const auto keys = fresh.get<std::vector<std::int64_t>>();
        lock.lock();
        std::remove_copy(keys.begin(), keys.end(), std::back_inserter(block.keys), 0);  // 0 would read as still unset
    }
    const std::int64_t key = block.keys.front();
    block.keys.pop_front();
    return key;
}

}  // namespace holdfast::detail
