#include "check/watch.hpp"

#include "files/text.hpp"
#include "history/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

namespace holdfast::detail {
namespace {

template <class Map>
const typename Map::mapped_type* found_in(const Map& map, const typename Map::key_type& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : &found->second;
}

TableLock lock_on(const std::map<std::int64_t, TableLock>& locks, std::int64_t relation) {
    const TableLock* const lock = found_in(locks, relation);
    return lock != nullptr ? *lock : TableLock::none;
}

bool keeps_others_out(TableLock lock, const RelationState& relation) {
    return lock >=
           (relation.kind == "m" ? TableLock::access_exclusive : TableLock::share);  // nobody writes such a view
}

bool is_named_in(std::string_view words, const RelationState& relation) {
    return words.find(words_in(relation.name.substr(relation.name.find('.')))) != std::string_view::npos;
}

/// A stronger lock, as on a table made in this transaction, hides that of a write.
bool may_have_written(std::string_view words, const RelationState& relation, TableLock lock) {
    constexpr std::array writes{"insert", "update", "delete", "truncate", "copy"};
    return lock == TableLock::row_exclusive ||
           (lock > TableLock::row_exclusive && is_named_in(words, relation) &&
            std::ranges::any_of(writes, [&](const char* write) { return has_words(words, write); }));
}

}  // namespace

Watch::Watch(Connection& connection)
    : last_oid_{run_once(connection, {"SELECT max(oid)::int8 FROM pg_catalog.pg_class"}).get<std::int64_t>()},
      first_{look(connection)},
      first_columns_{read_columns(connection)},
      last_{first_},
      columns_{first_columns_} {}

Watch::Look Watch::look(Connection& connection) const {
    return {read_relations(connection), read_locks(connection), read_counters(connection, last_oid_),
            read_other_names(connection)};
}

void Watch::start(Connection& connection) {
    last_ = look(connection);
}

void Watch::forget_undone(Connection& connection) {
    columns_ = read_columns(connection);
    start(connection);
}

bool Watch::has_read_rows(Connection& connection) const {
    return read_counters(connection, last_oid_).reads != last_.counters.reads;
}

std::optional<Effects> Watch::effects(Connection& connection, std::string_view words) {
    Look now = look(connection);
    const bool writes_foreign_table = std::ranges::any_of(now.relations, [&](const auto& relation) {
        return relation.second.kind == "f" &&
               may_have_written(words, relation.second, lock_on(now.locks, relation.first));
    });
    if (writes_foreign_table || now.counters.shared_writes != last_.counters.shared_writes) {
        return std::nullopt;
    }
    Effects effects;
    note_tables(now, words, effects);
    note_lost_names(now, effects);
    note_columns(connection, now, effects);
    last_ = std::move(now);
    return effects;
}

void Watch::note_tables(const Look& now, std::string_view words, Effects& effects) const {
    const auto work_on = [&](std::int64_t id) {
        const RelationState* const before = found_in(last_.relations, id);
        const RelationState* const after = found_in(now.relations, id);
        if (before == nullptr || after == nullptr ||
            words.starts_with(" truncate ")) {  // it gets an empty file at once
            return TableWork::none;
        }
        return before->file != after->file     ? TableWork::rewrite
               : before->scans != after->scans ? TableWork::scan
                                               : TableWork::none;
    };
    // The keys of a new table are looked up in a large one, however the planner reads its empty copy.
    const bool checks_new_keys =
        words.starts_with(" alter table ") && has_words(words, "references") &&
        std::ranges::any_of(now.relations, [&](const auto& relation) {
            return !first_.relations.contains(relation.first) && work_on(relation.first) != TableWork::none;
        });
    std::tuple<bool, bool, TableLock> worst{};
    for (const auto& [id, lock] : now.locks) {
        const RelationState* const first = found_in(first_.relations, id);
        if (first == nullptr) {
            continue;
        }
        const TableWork work = checks_new_keys ? TableWork::none : work_on(id);
        const TableLock lock_before = lock_on(last_.locks, id);
        const bool touched = work != TableWork::none || lock != lock_before || is_named_in(words, *first);
        if (touched) {
            effects.tables.push_back({first->name, lock, work});
        }
        if (const std::tuple rank{work != TableWork::none, touched, lock};
            keeps_others_out(lock, *first) && rank > worst) {
            worst = rank;
            effects.blocking = {first->name, lock, keeps_others_out(lock_before, *first)};
        }
    }
}

void Watch::note_lost_names(const Look& now, Effects& effects) const {
    using enum SchemaChange::What;
    for (const auto& [id, first] : first_.relations) {
        const RelationState* const before = found_in(last_.relations, id);
        const RelationState* const after = found_in(now.relations, id);
        if (before != nullptr && (after == nullptr || (before->name == first.name && after->name != first.name))) {
            effects.changes.push_back(
                {.what = after == nullptr ? dropped : renamed,
                 .subject =
                     fmt::format("the {} {}", first.kind == "v" || first.kind == "m" ? "view" : "table", first.name),
                 .table = first.name,
                 .relation = id});
        }
    }
    for (const auto& [key, name] : last_.names) {
        if (now.names.contains(key) || !first_.names.contains(key)) {
            continue;
        }
        const bool lives_on =
            std::ranges::any_of(now.names, [id = name.id](const auto& other) { return other.second.id == id; });
        if (lives_on || name.drop_matters) {
            effects.changes.push_back({.what = lives_on ? renamed : dropped, .subject = name.subject, .name_key = key});
        }
    }
}

void Watch::note_columns(Connection& connection, const Look& now, Effects& effects) {
    using enum SchemaChange::What;
    std::vector<std::int64_t> altered;  // no weaker lock lets a column change
    for (const auto& [id, lock] : now.locks) {
        if (lock == TableLock::access_exclusive && now.relations.contains(id)) {
            altered.push_back(id);
        }
    }
    RelationColumns written;
    update_columns(connection, altered, written);
    for (const auto& [id, columns] : written) {
        for (const auto& [number, after] : columns) {
            const ColumnState before = std::exchange(columns_[id][number], after);
            const ColumnState* const first =
                first_.relations.contains(id) ? found_in(first_columns_[id], number) : nullptr;
            if (first == nullptr || before.name.empty() || before.inherited) {
                continue;
            }
            const bool loses_name = before.name == first->name && after.name != first->name;
            if (loses_name || after.type != before.type || (after.required && !before.required)) {
                const std::string& table = first_.relations.at(id).name;
                effects.changes.push_back({.what = after.name.empty() ? dropped
                                                   : loses_name       ? renamed
                                                                      : redefined,
                                           .subject = fmt::format("the column {}.{}", table, first->name),
                                           .table = table,
                                           .column = first->name,
                                           .relation = id});
            }
        }
    }
}

Effects Watch::effects_of_bare(Connection& connection, std::string_view words, const std::function<void()>& run) {
    const Relations before = read_relations(connection);
    auto indexes_before = read_index_files(connection);
    run();
    auto indexes = read_index_files(connection);
    Effects effects;
    for (const auto& [id, after] : read_relations(connection)) {
        const RelationState* const first = found_in(first_.relations, id);
        if (first == nullptr) {
            continue;
        }
        const bool reindexed = indexes[id] != indexes_before[id];
        TableEffect effect{first->name, TableLock::share_update_exclusive};
        if (after.file != before.at(id).file) {
            effect = {first->name, TableLock::access_exclusive, TableWork::rewrite};
        } else if (reindexed && !words.starts_with(" drop ")) {
            effect = {first->name, has_words(words, "concurrently") ? effect.lock : TableLock::share, TableWork::scan};
        } else if (!reindexed && !is_named_in(words, after)) {
            continue;
        }
        if (effect.lock >= TableLock::share && !effects.blocking) {
            effects.blocking = {effect.table, effect.lock};
        }
        effects.tables.push_back(std::move(effect));
    }
    return effects;
}

bool Watch::is_mended(const SchemaChange& change) const {
    if (change.table.empty()) {
        return last_.names.contains(change.name_key);
    }
    const std::string& kind = first_.relations.at(change.relation).kind;
    if (change.what == SchemaChange::What::redefined ||
        (change.what == SchemaChange::What::dropped && kind != "v" && kind != "m")) {
        return false;
    }
    const auto heir =
        std::ranges::find_if(last_.relations, [&](const auto& one) { return one.second.name == change.table; });
    const auto* const had = found_in(first_columns_, change.relation);
    const auto* const has = heir == last_.relations.end() ? nullptr : found_in(columns_, heir->first);
    return had != nullptr && has != nullptr && std::ranges::all_of(*had, [&](const auto& old) {
               return (!change.column.empty() && old.second.name != change.column) ||
                      std::ranges::any_of(*has,
                                          [&](const auto& column) { return column.second.name == old.second.name; });
           });
}

}  // namespace holdfast::detail
