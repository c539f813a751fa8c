#include "rows/key_blocks.hpp"
#include "rows/objects.hpp"

#include <algorithm>

namespace holdfast::detail {

std::vector<DrawnKey> KeyBlocks::fill(std::span<const RootObject> roots, Executor& executor) const {
    std::vector<std::pair<const Column*, std::vector<void*>>> unset;
    for (const RootObject& root : roots) {
        for_each_unset_key(*root.table, root.object, root.base, [&](const Column& column, void* member) {
            const auto found =
                std::find_if(unset.begin(), unset.end(), [&](const auto& entry) { return entry.first == &column; });
            (found != unset.end() ? *found : unset.emplace_back(&column, 0)).second.push_back(member);
        });
    }
    std::vector<DrawnKey> drawn;
    for (const auto& [column, members] : unset) {
        const std::vector<std::int64_t> keys = draw(*column, members.size(), executor);
        for (std::size_t index = 0; index < members.size(); ++index) {
            column->bindings.front().access->set(members[index], std::to_string(keys[index]));
            drawn.push_back({column, keys[index]});
        }
    }
    return drawn;
}

std::vector<std::int64_t> KeyBlocks::draw(const Column& column, std::size_t count, Executor& executor) const {
    constexpr std::size_t largest_block = 4096;
    Blocks& blocks = blocks_.get();
    std::vector<std::int64_t> keys;
    std::unique_lock lock{blocks.mutex};
    Block& block = blocks.by_column[&column];
    while (keys.size() < count) {
        if (!block.keys.empty()) {
            keys.push_back(block.keys.front());
            block.keys.pop_front();
            continue;
        }
        // A smallint has too few values to waste any.
        const std::size_t size =
            std::max(count - keys.size(), column.catalog.type.name == "int2" ? 1 : block.next_size);
        block.next_size = std::min(block.next_size * 2, largest_block);
        lock.unlock();
        const Result fresh = executor
                                 .run({.statements = {sql("SELECT nextval($1::regclass) FROM generate_series(1, $2)",
                                                          column.catalog.sequence, size)},
                                       .idempotent = true,
                                       .keeps_session = true})
                                 .front();
        lock.lock();
        for (std::size_t row = 0; row < fresh.size(); ++row) {
            // 0 would read as still unset.
            if (const auto key = fresh.get<std::int64_t>(row); key != 0) {
                block.keys.push_back(key);
            }
        }
    }
    return keys;
}

}  // namespace holdfast::detail
