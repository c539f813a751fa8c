#pragma once

// The tracked state of a business transaction: what a draft stores, and what a commit is planned from.

#include <holdfast/mappers/detail/query_description.hpp>
#include <holdfast/unitofwork/business_transaction.hpp>
#include "rows/key_blocks.hpp"
#include "rows/record.hpp"

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace holdfast::detail {

struct Numbering {
    std::size_t column;
    std::string series;
};

/// All that is known of one aggregate. With neither `base` nor `present` nor `missed`, it has never been looked at.
struct Entry {
    const Table* table;
    std::string key;
    std::optional<Record> base{};     ///< The stored state, as loaded.
    Object object{nullptr, nullptr};  ///< Stays when the aggregate is removed, since the user may hold it.
    bool present = false;             ///< It exists from this transaction's point of view.
    bool missed = false;              ///< It was found missing.
    Use use = Use::none;              ///< `none` if it only came along with another.
    bool whole = false;               ///< All of it is relied on, rather than `named`.
    Columns named{};
    bool replaced = false;   ///< It was removed, and another added under its key.
    bool added = false;      ///< It came from `add`; this stays true after the commit.
    Value former_version{};  ///< Of a row that others removed; adding it again counts on from there.
    std::optional<ETag> stale_etag{};
    std::vector<Adjustment> adjustments{};
    std::vector<Numbering> numberings{};
    std::size_t loaded_after_grants = 0;

    bool known() const { return base || present || missed || use != Use::none; }

    /// Whether the commit compares `base` with what is stored.
    bool checked() const { return base && use != Use::none && !table->description->immutable; }

    /// The root's columns to compare, given the edited state if there is one.
    Columns compared(const Record* mine) const;

    /// Whether the children are relied on.
    bool covers_children() const { return whole || use == Use::edit; }

    /// The edited state; empty unless it is present and open for editing.
    std::optional<Record> edited() const;

    /// The offline lock that stands for the aggregate when it is in the state `row`: its owner's table and key.
    std::pair<const Table*, std::string> lock_row(const Record& row) const;
};

struct TrackedQuery {
    const Table* table;
    QueryDescription query;
    std::vector<Value> answer;  ///< The rows' keys, or the one value.
};

/// A lock that was taken or is wanted.
struct LockClaim {
    LockMode mode = LockMode::exclusive;
    std::optional<std::chrono::milliseconds> lease{};
    const Table* table = nullptr;  ///< With `key`, the root row to hold while taking it. Null for a name.
    std::string key{};
    bool released = false;
    bool in_draft = false;
    std::optional<Lock> grant{};
};

/// By resource.
using LockClaims = std::map<std::string, LockClaim>;

class Work {
public:
    Entry& entry(const Table& table, const std::string& key);
    Entry* find(const Table& table, const std::string& key) const;

    /// Repeats are dropped. Throws `UsageError` if the query names what is not mapped.
    void track(TrackedQuery query);

    /// Keeps the object that this replaces alive, since the user may still hold it.
    void set_object(Entry& entry, Object object);

    std::string user;
    std::string draft_id;
    std::string owner;       ///< Of the locks. Others get to see it, so it is not the draft's id.
    std::string receipt_id;  ///< The owner, unless there is an idempotency key.
    Settings settings;
    std::optional<std::string> revision;  ///< Of the stored draft that this was resumed from.

    std::deque<Entry> entries;
    std::multimap<std::string, TrackedQuery> queries;  ///< By their SQL and parameters.
    LockClaims locks;
    std::vector<Statement> statements;
    std::vector<Clash> clashes;
    std::vector<DrawnKey> drawn;

private:
    std::unordered_map<const Table*, std::unordered_map<std::string_view, Entry*>> by_key_;
    std::vector<Object> replaced_objects_;
};

std::string owner_of_draft(const std::string& draft_id);
std::string receipt_id_for(const std::string& user, const std::string& idempotency_key);
std::string resource_name(const Table& table, const std::string& key);

/// The value of the root's version column, if it has one.
Value version_of(const Table& table, const Record& record);

}  // namespace holdfast::detail
