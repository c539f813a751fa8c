#include "merge/conflicts.hpp"

#include "drafts/store.hpp"
#include "locks/lock_steps.hpp"
#include "merge/stored_state.hpp"
#include "tracking/conflict_message.hpp"
#include "tracking/differences.hpp"

namespace holdfast::detail {
namespace {

std::optional<Stale> report_on(const Entry& entry, const Change* change, const Record* theirs) {
    const std::optional<Record> edited = entry.edited();
    const Reliance reliance = entry.reliance(edited ? &*edited : nullptr);
    std::optional<Stale> stale = staleness(entry, reliance, theirs);
    if (stale) {
        const Record* base = reliance.absence ? nullptr : reliance.base;
        const Record* mine = edited ? &*edited : entry.use() == Use::edit ? nullptr : base;
        stale->written = change != nullptr && change->stores_anything();
        if (base != nullptr || theirs != nullptr) {
            stale->differences = differences(*entry.table, base, mine, theirs);
        }
    }
    return stale;
}

std::vector<Stale> find_stale(const Work& work, const Changes& changes, const StoredState& stored) {
    std::vector<Stale> found;
    if (!drafts::is_own(work, stored.revision)) {
        found.push_back({.kind = Stale::Kind::draft});
    }
    for_each_entry(work, changes, [&](const Entry& entry, const Change* change) {
        if (std::optional<Stale> stale = report_on(entry, change, stored.row(entry))) {
            stored.name_writer(entry, *stale);
            found.push_back(std::move(*stale));
        }
    });
    auto answer = stored.answers.begin();
    for (const auto& [signature, query] : work.queries) {
        if (!same_answer(*query.table, query.query, query.answer, *answer++)) {
            found.push_back({.kind = Stale::Kind::query, .table = query.table->name});
        }
    }
    return found;
}

}  // namespace

void throw_if_stale(const Context& context, const Changes& changes, bool insist) {
    const Work& work = context.work;
    const StoredState stored = read_stored_state(context);
    throw_if_committed(stored.receipt, work, changes);
    if (const std::vector<std::string> own = own_locks(work, changes);
        !own.empty() && drafts::is_own(work, stored.revision)) {
        require_held(context, own);
    }
    if (std::vector<Stale> stale = find_stale(work, changes, stored); !stale.empty() || insist) {
        throw_conflict(context, std::move(stale));
    }
}

void explain_stale(const Setback& setback) {
    setback.rethrow_unless_refusal();
    try {
        throw_if_stale(setback.context, setback.changes, setback.last_try);
    } catch (const Unavailable&) {
        throw_conflict(setback.context, {});  // the conflict is certain; only its report is not to be had
    }
}

}  // namespace holdfast::detail
