#include "rows/immutable_cache.hpp"

namespace holdfast::detail {
namespace {

bool is_cacheable(const Source& source, const Table& table) {
    return table.description->immutable && source.pool && source.settings.empty();
}

}  // namespace

std::optional<Record> ImmutableCache::find(const Source& source, const Table& table, const std::string& key) const {
    if (!is_cacheable(source, table)) {
        return std::nullopt;
    }
    Rows& rows = rows_.get();
    const std::lock_guard lock{rows.mutex};
    const auto found = rows.by_key.find({&table, key});
    return found == rows.by_key.end() ? std::nullopt : std::optional{found->second};
}

void ImmutableCache::keep(const Source& source, const Table& table, const std::string& key,
                          const Record& record) const {
    constexpr std::size_t most_rows = 100'000;
    if (!is_cacheable(source, table)) {
        return;
    }
    Rows& rows = rows_.get();
    const std::lock_guard lock{rows.mutex};
    if (rows.by_key.size() >= most_rows) {
        rows.by_key.clear();
    }
    rows.by_key.try_emplace({&table, key}, record);
}

}  // namespace holdfast::detail
