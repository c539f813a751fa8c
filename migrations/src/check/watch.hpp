#pragma once

#include "check/catalog.hpp"
#include "check/effects.hpp"

#include <functional>
#include <optional>
#include <string_view>

namespace holdfast::detail {

/// Finds out what each statement does, by comparing the scratch database before and after it.
/// `words` are a statement's, from `words_in`.
class Watch {
public:
    /// What is there now counts as having been there before the run.
    explicit Watch(Connection& connection);

    /// Call it in each transaction before its first statement, and after a statement that was undone.
    void start(Connection& connection);

    /// Call it after a rollback of statements that `effects` has seen.
    void forget_undone(Connection& connection);

    /// What was done since the last look. Empty if that reaches beyond the database, and so must be undone.
    std::optional<Effects> effects(Connection& connection, std::string_view words);

    /// For a statement that cannot run in a transaction. Its locks are gone when it ends, so they are inferred.
    Effects effects_of_bare(Connection& connection, std::string_view words, const std::function<void()>& run);

    /// Whether rows of the tables that were there have been looked for since the last look.
    bool has_read_rows(Connection& connection) const;

    /// Whether the name that `change` took away leads to something like it again, and no data was lost.
    bool is_mended(const SchemaChange& change) const;

private:
    struct Look {
        Relations relations{};
        std::map<std::int64_t, TableLock> locks{};
        SessionCounters counters{};
        OtherNames names{};
    };

    Look look(Connection& connection) const;
    void note_tables(const Look& now, std::string_view words, Effects& effects) const;
    void note_lost_names(const Look& now, Effects& effects) const;
    void note_columns(Connection& connection, const Look& now, Effects& effects);

    std::int64_t last_oid_;
    Look first_;
    RelationColumns first_columns_;
    Look last_;
    RelationColumns columns_;
};

}  // namespace holdfast::detail
