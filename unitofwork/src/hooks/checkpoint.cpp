#include "hooks/checkpoint.hpp"

#include "receipts/content_digest.hpp"
#include "rows/objects.hpp"

namespace holdfast::detail {
namespace {

/// Whether each collection of `now` begins with the rows that it has in `then`.
bool only_appends(const Table& table, const Record& then, const Record& now) {
    for (std::size_t index = 0; index < table.children.size(); ++index) {
        const Table& child = *table.children[index];
        const std::vector<Record>& rows = then.children[index];
        const std::vector<Record>& others = now.children[index];
        for (std::size_t row = 0; row < rows.size(); ++row) {
            if (row == others.size() || key_of(child, rows[row]) != key_of(child, others[row]) ||
                !only_appends(child, rows[row], others[row])) {
                return false;
            }
        }
    }
    return true;
}

/// Touches no more than it must, since the user may hold references to children.
void put_back(const Entry& entry, const Record& then) {
    const Table& table = *entry.table;
    Children children = Children::afresh;
    try {
        const Record now = extract(table, entry.object(), entry.origin());
        if (now == then) {
            return;
        }
        children = only_appends(table, then, now) ? Children::in_place : Children::afresh;
    } catch (const Error&) {
        children = Children::afresh;  // what cannot even be stored is no guide
    }
    populate(table, then, entry.object(), children);
}

template <class T>
void truncate(std::vector<T>& elements, std::size_t size) {
    elements.erase(elements.begin() + static_cast<std::ptrdiff_t>(size), elements.end());
}

}  // namespace

Checkpoint::Checkpoint(const Context& context, const Checkpoint* earlier)
    : statements_{context.work.statements.size()},
      drawn_{context.work.drawn.size()},
      during_commit_{context.during_commit.size()},
      after_commit_{context.after_commit.size()},
      messages_{context.work.messages},
      note_{context.work.note} {
    for (const Entry& entry : context.work.entries) {
        entries_.push_back({entry, entry.edited()});
    }
    for (const auto& [signature, query] : context.work.queries) {
        queries_.insert(&query);
    }
    if (earlier != nullptr) {
        later_actions_.assign(context.after_commit.begin() + static_cast<std::ptrdiff_t>(earlier->after_commit_),
                              context.after_commit.end());
    }
}

std::string Checkpoint::digest(Work& work) const {
    // Not by find_changes, which would refuse text that is too long before the hook could shorten it.
    Changes changes;
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        if (Entry& entry = work.entries[index]; entry.may_change()) {
            changes.aggregates.push_back({&entry, entries_[index].edited});
        }
    }
    return content_digest(work, changes);
}

void Checkpoint::restore_entries(Context& context) const {
    context.concessions.clear();
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        const Saved& saved = entries_[index];
        Entry& entry = context.work.entries[index];
        const Table* table = entry.table;  // it may have followed a migration
        const bool may_differ = entry.use() == Use::edit || saved.edited;
        entry = saved.entry;
        entry.table = table;
        if (may_differ && entry.present()) {
            put_back(entry, saved.edited ? *saved.edited : *entry.base());
        }
    }
}

void Checkpoint::roll_back(Context& context) const {
    Work& work = context.work;
    restore_entries(context);
    for (std::size_t index = entries_.size(); index < work.entries.size(); ++index) {
        Entry& entry = work.entries[index];
        const Entry unseen{*entry.table, entry.key};
        entry = unseen;
    }
    std::erase_if(work.queries, [&](const auto& query) { return !queries_.contains(&query.second); });
    truncate(work.statements, statements_);
    truncate(work.drawn, drawn_);
    work.messages = messages_;
    work.note = note_;
    truncate(context.during_commit, during_commit_);
    truncate(context.after_commit, after_commit_);
}

void Checkpoint::roll_forward(Context& context) const {
    restore_entries(context);
    context.work.messages = messages_;
    append(context.after_commit, later_actions_);
}

}  // namespace holdfast::detail
