#include "check/advice.hpp"

#include "files/text.hpp"

#include <algorithm>
#include <array>

namespace holdfast::detail {
namespace {

struct Remedy {
    std::string_view phrase;
    bool is_for_rewrite;
    std::string_view advice;
};

constexpr std::string_view by_unique_index =
    "Build the index first with CREATE UNIQUE INDEX CONCURRENTLY, in a migration of its own that runs outside a "
    "transaction. Then ADD CONSTRAINT ... USING INDEX, once a primary key's columns are NOT NULL.";
constexpr std::string_view by_not_valid =
    "Add the constraint by itself with NOT VALID, and run VALIDATE CONSTRAINT in a later migration.";
constexpr std::string_view by_valid_check =
    "Add CHECK (the column IS NOT NULL) NOT VALID, and run VALIDATE CONSTRAINT in a later migration. After that, SET "
    "NOT NULL needs no scan.";
constexpr std::string_view by_new_column =
    "Add a column of the new type, write to both, copy the old rows in batches, and then move the code over to it.";
constexpr std::string_view by_repacking =
    "Use plain VACUUM, or a tool that rebuilds a table while it is in use, such as pg_repack.";

// The first that fits is given.
constexpr std::array remedies{
    Remedy{"refresh materialized", true,
           "Use REFRESH MATERIALIZED VIEW CONCURRENTLY, which needs a unique index on the view."},
    Remedy{"vacuum", true, by_repacking},
    Remedy{"cluster", true, by_repacking},
    Remedy{
        "add", true,
        "Add a plain column with no default or a constant one. Set the default or a trigger in a second statement, and "
        "fill the old rows in batches."},
    Remedy{"type", true, by_new_column},
    Remedy{"reindex", false,
           "Use REINDEX with CONCURRENTLY, in a migration of its own that runs outside a transaction."},
    Remedy{"attach partition", false,
           "First give the table a valid CHECK that matches its bounds and the parent's indexes, and any default "
           "partition "
           "a valid CHECK that excludes them."},
    Remedy{"partition of", false, "First give the default partition a valid CHECK that excludes the new bounds."},
    Remedy{"set not null", false, by_valid_check},
    Remedy{"using index", false, by_valid_check},
    Remedy{"primary key", false, by_unique_index},
    Remedy{"unique", false, by_unique_index},
    Remedy{"exclude", false,
           "PostgreSQL has no other way to add an exclusion constraint. Choose a quiet time, and accept this."},
    Remedy{"validate constraint", false, ""},
    Remedy{"references", false, by_not_valid},
    Remedy{"check", false, by_not_valid},
    Remedy{"not null", false,
           "Give the new column a constant DEFAULT, without which it fails on a table that has rows. Or add it without "
           "NOT "
           "NULL, fill it, and require it later."},
    Remedy{"type", false,
           "Drop the checks and indexes that PostgreSQL would go through again, and bring them back with NOT VALID and "
           "CONCURRENTLY."}};

std::string advice_for_statement(std::string_view statement, bool rewrites) {
    const std::string words = words_in(statement);
    if (words.starts_with(" create index ") || words.starts_with(" create unique index ")) {
        const std::size_t after_index = lowered(statement).find("index") + 5;
        return "In a migration of its own that runs outside a transaction, write: " +
               std::string{statement}.insert(after_index, " CONCURRENTLY") +
               ";\nOn a partitioned table, do so for each partition first, and keep this statement.";
    }
    if (words.starts_with(" update ") || words.starts_with(" delete ")) {
        return advice_on_backfill;
    }
    if (words.starts_with(" select ") || words.starts_with(" insert ") || words.starts_with(" with ")) {
        return {};
    }
    const auto remedy = std::ranges::find_if(
        remedies, [&](const Remedy& one) { return one.is_for_rewrite == rewrites && has_words(words, one.phrase); });
    return remedy != remedies.end() ? std::string{remedy->advice} : "";
}

}  // namespace

std::string advice_on_blocking(std::string_view statement, const BlockingLock& lock, bool rewrites) {
    std::string advice = advice_for_statement(statement, rewrites);
    if (lock.is_older) {
        advice += advice.empty() ? "" : "\n";
        advice +=
            "An earlier statement locked the table until the transaction ends, so move this one to a later migration.";
    }
    return !advice.empty()
               ? advice
               : "Build a new table beside this one and fill it in batches, or choose a quiet time and accept this.";
}

std::string advice_on_lost_name(const SchemaChange& change) {
    if (change.what == SchemaChange::What::dropped) {
        return "Deploy code that does not use it first. Then put the comment \"-- holdfast:accept\" above this "
               "statement.";
    }
    if (!change.table.empty() && change.column.empty()) {
        return "In the same transaction, create a view with the old name. Drop it once no code uses it.";
    }
    return "Add the new one beside the old, deploy code that uses it, copy any values, and then drop the old one.";
}

}  // namespace holdfast::detail
