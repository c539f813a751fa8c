#pragma once

#include <holdfast/orm/detail/structured_bindings.hpp>
#include <holdfast/orm/text_form.hpp>
#include <holdfast/orm/time.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// The plain data that errors carry. A table is named as the model names it. A key is in text form, and a composite
// key is an array literal such as {10248,11}.

namespace holdfast {

/// One field, or one whole row, on the three sides of a conflict.
struct Difference {
    std::string table{};
    std::string key{};
    std::string column{};  ///< Empty for a whole row: each side then lists its values, or is empty if it lacks the row.
    Value base{};          ///< As it was loaded.
    Value mine{};
    Value theirs{};  ///< As it is stored now.

    /// For a whole row: each of its columns, and then each row below it. A side that lacks the row is empty in all.
    std::vector<Difference> parts{};

    using Bound = detail::BoundMembers<&Difference::table, &Difference::key, &Difference::column, &Difference::base,
                                       &Difference::mine, &Difference::theirs>;
};

/// One thing that a business transaction relied on and that is no longer true.
struct Stale {
    enum class Kind {
        changed,   ///< An aggregate was changed.
        removed,   ///< An aggregate is gone.
        appeared,  ///< A row that was found missing exists.
        query,     ///< A query gives another answer.
        draft,     ///< The draft was suspended from elsewhere, discarded, or has expired.
    };

    Kind kind = Kind::changed;
    std::string table{};
    std::string key{};
    bool written = false;  ///< This transaction changes the aggregate, rather than only reading it.
    Value expected_version{};
    Value found_version{};
    std::optional<std::string> changed_by{};  ///< From history, or else the `modified_by` column.
    std::optional<Timestamp> changed_at{};    ///< From history, `modified_at` or a timestamp version.
    std::vector<Difference> differences{};    ///< What either side changed.
};

enum class LockMode { shared, exclusive };

/// One granted offline lock. The times are the server's.
struct Lock {
    std::string resource{};  ///< Any name; an aggregate's is `schema.table/key`.
    LockMode mode = LockMode::exclusive;
    std::string owner{};  ///< The business transaction, or whatever id was given to a `LockManager`.
    std::string user{};
    Timestamp taken_at{};
    Timestamp expires_at{};
    std::int64_t token{};  ///< A fencing token: every later grant of the resource has a higher one.
};

/// What became of a lock that its owner no longer holds.
struct LostLock {
    std::string resource{};
    std::optional<std::string> broken_by{};  ///< Who broke it; empty if it lapsed or was released.
    std::vector<Lock> holders{};             ///< Who has it now.
};

/// A rule of the mapping that one row does not meet.
struct BrokenRule {
    std::string message{};
    std::string table{};  ///< With `key`, the root or the child that the rule is declared on.
    std::string key{};
    std::string root_table{};  ///< With `root_key`, its aggregate.
    std::string root_key{};
};

/// One aggregate that a commit wrote.
struct Written {
    enum class Action { added, changed, removed };

    Action action = Action::changed;
    std::string table{};
    std::string key{};
};

/// The record that a commit leaves behind.
struct Receipt {
    std::string user{};
    Timestamp committed_at{};
    std::vector<Written> written{};
};

}  // namespace holdfast
