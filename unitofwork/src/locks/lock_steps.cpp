#include "locks/lock_steps.hpp"

#include <holdfast/offline_locks/detail/protocol.hpp>

#include <algorithm>

namespace holdfast::detail {
namespace {

/// Those of `rows`, and the names that can only be locked as such: of a new aggregate, or of one under another's lock.
std::vector<std::string> resources_of(const std::vector<LockRow>& rows, const Changes& changes) {
    std::vector<std::string> resources;
    resources.reserve(rows.size());
    for (const LockRow& row : rows) {
        resources.push_back(row.resource());
    }
    for (const Change& change : changes.aggregates) {
        if (const Entry& entry = *change.entry;
            change.written && (entry.base() != nullptr ? entry.table->lock_owner.has_value() : !entry.key_is_drawn)) {
            resources.push_back(LockRow{entry.table, entry.key}.resource());
        }
    }
    std::sort(resources.begin(), resources.end());
    resources.erase(std::unique(resources.begin(), resources.end()), resources.end());
    return resources;
}

void explain_lost_lock(const Setback& setback) {
    setback.rethrow_unless_refusal();
    const Work& work = setback.context.work;
    locks::throw_lost(setback.context.executor(), work.owner, own_locks(work, setback.changes));
}

void explain_lock_in_the_way(const Setback& setback) {
    setback.rethrow_unless_refusal();
    const Work& work = setback.context.work;
    locks::throw_if_held(setback.context.executor(), {work.owner, work.user},
                         resources_of(written_locks(setback.changes), setback.changes));
}

}  // namespace

std::vector<LockRow> written_locks(const Changes& changes) {
    std::vector<LockRow> rows;
    for (const Change& change : changes.aggregates) {
        const Entry& entry = *change.entry;
        if (change.written && entry.base() != nullptr) {
            rows.push_back(lock_row(*entry.table, entry.key, *entry.base()));
        }
        if (change.written && change.after && entry.table->lock_owner) {
            rows.push_back(lock_row(*entry.table, entry.key, *change.after));
        }
    }
    return rows;
}

std::vector<std::string> own_locks(const Work& work, const Changes& changes) {
    LockClaims demanded;
    for (const Change& change : changes.aggregates) {
        claim_for_use(work, *change.entry, change.written ? Use::edit : Use::none, demanded);
    }
    std::vector<std::string> own = held_resources(work);
    for (const auto& [resource, claim] : demanded) {
        if (const auto held = work.locks.find(resource); held == work.locks.end() || held->second.released) {
            own.push_back(resource);
        }
    }
    return own;
}

void add_lock_steps(Steps& steps, const Work& work, const Changes& changes, const std::vector<LockRow>& written,
                    bool consume) {
    // Another tab on the same draft may have left locks that this one knows nothing of.
    if (const std::vector<std::string> own = own_locks(work, changes);
        !own.empty() || !work.locks.empty() || (consume && work.revision)) {
        steps.push_back(
            {consume ? locks::consume(work.owner, own) : locks::require_held(work.owner, own), explain_lost_lock});
    }
    if (const std::vector<std::string> resources = resources_of(written, changes); !resources.empty()) {
        steps.push_back({locks::require_free(work.owner, resources), explain_lock_in_the_way});
    }
}

}  // namespace holdfast::detail
