#include "merge/rebase.hpp"

#include "drafts/store.hpp"
#include "merge/concessions.hpp"
#include "merge/merge.hpp"
#include "merge/stored_state.hpp"
#include "receipts/at_most_once.hpp"
#include "tracking/clashes.hpp"
#include "tracking/differences.hpp"
#include "tracking/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>

namespace holdfast::detail {
namespace {

std::array<std::string, 3> place_of(const Difference& difference) {
    return {difference.table, difference.key, difference.column};
}

/// Moves an aggregate that this transaction writes onto `theirs`, and returns what clashes.
std::vector<Clash> rebase_written(Entry& entry, const Record* mine, const Record* theirs, const Disputes& disputes) {
    const Table& table = *entry.table;
    const Record* base = entry.base();
    std::vector<Clash> clashes;
    if (entry.origin() != nullptr && mine != nullptr && theirs != nullptr && !disputes.has(table, entry.key)) {
        entry.show(merge(table, *base, *mine, *theirs, disputes, clashes));
        for (const Numbering& numbering : entry.numberings) {
            if (base->values[numbering.column] != theirs->values[numbering.column]) {
                clashes.push_back({.kind = Clash::Kind::field,
                                   .differences = {field_difference(table, numbering.column, *base, *mine, *theirs)}});
            }
        }
    } else if (theirs != nullptr || (mine != nullptr && entry.state() != Entry::State::replaced)) {
        clashes.push_back({.kind = Clash::Kind::row, .differences = {row_difference(table, base, mine, theirs)}});
    }
    return clashes;
}

std::vector<Clash> rebase_read(Entry& entry, const Record* theirs, bool stale) {
    const Record* base = entry.use() != Use::none && !entry.missed() ? entry.base() : nullptr;
    Clash clash{.kind = Clash::Kind::stale_read};
    if (base != nullptr || theirs != nullptr) {
        clash.differences = differences(*entry.table, base, base, theirs);
    }
    if (theirs != nullptr && entry.present()) {
        entry.show(*theirs);
    } else {
        entry.let_go();
    }
    return stale ? std::vector{clash} : std::vector<Clash>{};
}

/// `choices` are the aggregate's open clashes that need one. If it is merged again, they are found anew or are moot.
std::vector<Clash> rebase_entry(Context& context, Entry& entry, bool written, const Record* theirs,
                                const std::vector<Clash>& choices) {
    const std::optional<Record> edited = entry.edited();
    const Record* mine = edited ? &*edited : nullptr;
    const Reliance reliance = entry.reliance(mine);
    const std::optional<Stale> stale = staleness(entry, reliance, theirs);
    if (!stale && (theirs == nullptr || reliance.base == nullptr)) {
        return choices;
    }
    std::vector<Clash> clashes = choices;
    // What is not stale may still differ in what it does not depend on.
    if (stale ||
        (entry.present() && entry.origin() != nullptr && !same_content(*entry.table, *entry.base(), *theirs))) {
        Disputes disputes{reliance.outdated != nullptr};
        for (const Clash& clash : choices) {
            disputes.open.insert(place_of(clash.differences.at(0)));
        }
        clashes = written || !choices.empty() ? rebase_written(entry, mine, theirs, disputes)
                                              : rebase_read(entry, theirs, stale.has_value());
    }
    entry.rest_on(theirs, context.grants);
    for (Clash& clash : clashes) {
        clash.table = entry.table->name;
        clash.key = entry.key;
        if (stale) {
            clash.changed_by = stale->changed_by;
            clash.changed_at = stale->changed_at;
        }
    }
    return clashes;
}

Entry& entry_of_clash(Context& context, const Clash& clash) {
    for (const Table& table : context.schema->tables()) {
        if (Entry* entry =
                table.name == clash.table && !table.read_only ? context.work.find(table, clash.key) : nullptr) {
            return *entry;
        }
    }
    throw UsageError{
        fmt::format("Cannot resolve a clash on {}, which is no longer mapped. Keep your side.", clash.table)};
}

void give_way(Context& context, const Clash& clash) {
    if (clash.kind == Clash::Kind::draft) {
        throw UsageError{"Cannot take the other side of a draft here. Resume the draft again."};
    }
    Entry& entry = entry_of_clash(context, clash);
    const Table& table = *entry.table;
    const Difference& where = clash.differences.at(0);
    const bool in_root = where.table == table.name;
    if (in_root && clash.kind == Clash::Kind::row) {
        entry.revert();
        return;
    }
    std::erase_if(entry.numberings, [&](const Numbering& numbering) {
        return in_root && table.columns[numbering.column].name == where.column;
    });
    if (entry.base() == nullptr || !entry.present()) {
        return;
    }
    if (std::shared_ptr<Concessions>& concessions = context.concessions[&entry];
        !concessions || !concessions->make(clash)) {
        const RootObject root{&table, entry.object(), entry.base()};
        context.schema->keys().fill({&root, 1}, context.source, context.work.drawn);
        concessions = std::make_shared<Concessions>(entry);
        concessions->make(clash);
    }
}

/// Makes `later` tell the whole story since the base of `earlier`, which is on the same subject.
void extend_back(std::vector<Difference>& later, const std::vector<Difference>& earlier, bool mine_is_newer) {
    std::map<std::array<std::string, 3>, std::size_t> places;
    for (const Difference& difference : later) {
        places.emplace(place_of(difference), places.size());
    }
    for (const Difference& difference : earlier) {
        if (const auto found = places.find(place_of(difference)); found == places.end()) {
            later.push_back(difference);
        } else {
            Difference& own = later[found->second];
            own.base = difference.base;
            own.mine = mine_is_newer ? own.mine : difference.mine;
            extend_back(own.parts, difference.parts, mine_is_newer);
        }
    }
}

/// Keeps the latest clash on each subject, in the place of the first, and none that is `moot`.
void drop_superseded(OpenClashes& clashes, const std::unordered_set<std::string>& moot) {
    std::unordered_map<std::string, std::size_t> subjects;
    std::vector<Clash> latest;
    for (Clash clash : clashes) {
        if (const auto [found, is_new] = subjects.emplace(subject_of(clash), latest.size()); is_new) {
            latest.push_back(std::move(clash));
        } else {
            extend_back(clash.differences, latest[found->second].differences, clash.needs_choice());
            latest[found->second] = std::move(clash);
        }
    }
    std::erase_if(latest, [&](const Clash& clash) { return moot.contains(clash.id); });
    clashes = OpenClashes{std::move(latest)};
}

/// Returns the ids of the clashes that were open and no longer arise.
std::unordered_set<std::string> rebase_entries(Context& context, const StoredState& stored,
                                               const std::unordered_set<const Entry*>& written) {
    Work& work = context.work;
    std::map<std::pair<std::string, std::string>, std::vector<Clash>> choices;
    for (const Clash& clash : work.clashes) {
        if (clash.needs_choice()) {
            choices[{clash.table, clash.key}].push_back(clash);
        }
    }
    std::unordered_set<std::string> moot;
    const std::vector<Clash> none;
    for (Entry& entry : work.entries) {
        if (!entry.reliance(nullptr).any()) {
            continue;
        }
        const auto found = entry.use() == Use::edit ? choices.find({entry.table->name, entry.key}) : choices.end();
        const std::vector<Clash>& open = found != choices.end() ? found->second : none;
        for (const Clash& clash : open) {
            moot.insert(clash.id);
        }
        const bool was_edit = entry.state() == Entry::State::edited;
        for (Clash& clash : rebase_entry(context, entry, written.contains(&entry), stored.row(entry), open)) {
            stored.name_writer(entry, clash);
            moot.erase(open_clash(work, std::move(clash)).id);
        }
        // Where others have marked what I edit, keeping my side restores it, since its key is still taken.
        if (const auto marked = stored.rows.find(&entry);
            was_edit && entry.state() == Entry::State::added && marked != stored.rows.end()) {
            entry.rest_on(&marked->second, context.grants);
        }
    }
    return moot;
}

bool differs_from_base(const Entry& entry, const Record* theirs) {
    const Reliance reliance = entry.reliance(nullptr);
    if (theirs == nullptr) {
        return reliance.presence;
    }
    return reliance.base != nullptr ? *reliance.base != *theirs : reliance.absence;
}

void outdate_messages(Work& work) {
    for (auto& [name, message] : work.messages) {
        message.outdated = true;
    }
}

}  // namespace

void rebase(Context& context) {
    Work& work = context.work;
    context.fill_keys();
    require_not_stored(context);
    derive_all(work);
    std::unordered_set<const Entry*> written;
    StoredState stored;
    {
        const Changes changes = find_changes(work);
        for (const Change& change : changes.aggregates) {
            written.insert(change.written ? change.entry : nullptr);
        }
        stored = read_stored_state(context);
        throw_if_committed(stored.receipt, work, changes);
    }
    if (stored.handed_over) {
        throw NotFound{"Cannot merge: the draft has been handed over to another user. Ask for it back, and resume it."};
    }
    if (!drafts::is_own(work, stored.revision)) {
        open_clash(work,
                   {.kind = Clash::Kind::draft,
                    .differences = {{.table = "holdfast.drafts", .column = "revision", .theirs = stored.revision}}});
    }
    if (!work.messages.empty() && std::ranges::any_of(work.entries, [&](const Entry& entry) {
            return differs_from_base(entry, stored.row(entry));
        })) {
        outdate_messages(work);
    }
    context.concessions.clear();
    const std::unordered_set<std::string> moot = rebase_entries(context, stored, written);
    auto answer = stored.answers.begin();
    for (auto& [signature, query] : work.queries) {
        if (!same_answer(*query.table, query.query, query.answer, *answer)) {
            open_clash(work, {.kind = Clash::Kind::stale_query, .table = query.table->name});
            outdate_messages(work);
        }
        query.answer = *answer++;
    }
    drop_superseded(work.clashes, moot);
    derive_all(work);
}

void close_clash(Context& context, const std::string& id, std::optional<Resolution> resolution) {
    OpenClashes& clashes = context.work.clashes;
    const auto clash = clashes.find(id);
    if (clash == clashes.end()) {
        throw NotFound{
            "Cannot find that clash: it has been settled, or a later rebase has replaced it. Look at clashes() again."};
    }
    if (clash->needs_choice() != resolution.has_value()) {
        throw UsageError{resolution ? "Cannot resolve this clash: it has no two sides. Call accept()."
                                    : "Cannot accept this clash: it needs a choice. Call resolve()."};
    }
    if (resolution == Resolution::take_theirs) {
        give_way(context, *clash);
        outdate_messages(context.work);
    } else if (clash->kind == Clash::Kind::draft) {
        context.work.revision = clash->differences.at(0).theirs;
    }
    clashes.erase(clash);
}

}  // namespace holdfast::detail
