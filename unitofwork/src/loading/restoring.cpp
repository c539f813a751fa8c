#include "loading/restoring.hpp"

#include "loading/loading.hpp"

#include <fmt/core.h>

namespace holdfast::detail {
namespace {

Entry& edit_even_if_deleted(Context& context, const Table& table, const std::string& key, std::string_view attempt) {
    if (!table.deletion) {
        throw UsageError{
            fmt::format("Cannot {} a row of {}: it is not mapped with soft_delete().", attempt, table.name),
            {.table = table.name}};
    }
    const LoadOptions options;
    Entry& entry = context.work.entry(table, key);
    const Fetch fetch{&entry, Use::edit, &options, Sight::all};
    fetch_entries(context, {&fetch, 1});
    return entry;
}

}  // namespace

Entry& restore_aggregate(Context& context, const Table& table, const std::string& key) {
    Entry& entry = edit_even_if_deleted(context, table, key, "restore");
    if (entry.state() == Entry::State::removed && !entry.marked()) {
        entry.revert();
    }
    if (!entry.present()) {
        throw_not_found(table, key);
    }
    return entry;
}

void purge_aggregate(Context& context, const Table& table, const std::string& key) {
    Entry& entry = edit_even_if_deleted(context, table, key, "purge");
    if (!entry.present() || !entry.marked()) {
        const std::string shown = shown_key(table, key);
        throw NotFound{fmt::format("Cannot purge {} {}: no deleted row has that key. Commit its removal first.",
                                   table.name, shown),
                       {.table = table.name, .key = shown}};
    }
    entry.purge();
}

}  // namespace holdfast::detail
