#include "drafts/suspension.hpp"

#include "commit/commit.hpp"
#include "drafts/draft_format.hpp"
#include "locks/locking.hpp"
#include "merge/conflicts.hpp"

#include <holdfast/offline_locks/detail/protocol.hpp>
#include <holdfast/orm/detail/digest.hpp>
#include <holdfast/orm/detail/refusal.hpp>
#include "query/loads.hpp"

#include <fmt/core.h>

namespace holdfast::detail {
namespace {

// A revision is "writer.checksum". Both accept any of the same writer, so that a suspend whose answer was lost can be
// repeated, even after more edits.
constexpr const char* insert_draft_sql = R"(
WITH w AS (
    INSERT INTO holdfast.drafts AS d (id, revision, title, format, content, checksum, suspended_at, expires_at, user_name, owner)
    VALUES ($1, $2 || '.' || $6, $3, $4, $5, $6, now(), now() + $7::int8 * interval '1 second', $8, $9)
    ON CONFLICT (id) DO UPDATE SET revision = excluded.revision, title = coalesce(nullif($3, ''), d.title),
        content = excluded.content, checksum = $6
    WHERE split_part(d.revision, '.', 1) = $2
    RETURNING 1)
SELECT holdfast.refuse() FROM w HAVING count(*) = 0)";

constexpr const char* update_draft_sql = R"(
WITH w AS (
    UPDATE holdfast.drafts
    SET revision = $2 || '.' || $6, title = coalesce(nullif($3, ''), title), format = $4, content = $5, checksum = $6,
        suspended_at = now(), expires_at = now() + $7::int8 * interval '1 second'
    WHERE id = $1 AND (revision = $8 OR split_part(revision, '.', 1) = $2)
    RETURNING 1)
SELECT holdfast.refuse() FROM w HAVING count(*) = 0)";

Statement store_draft(const Context& context, const std::string& title) {
    const Work& work = context.work;
    const DatabaseOptions& options = context.core->options;
    std::string content = write_draft(work);
    if (content.size() > options.draft_bytes) {
        throw UsageError{
            fmt::format("Cannot suspend: the draft has {} bytes, and the limit is {}. Commit in parts, read through "
                        "the database what need not be checked, or raise DatabaseOptions::draft_bytes.",
                        content.size(), options.draft_bytes)};
    }
    Statement statement = sql(work.revision ? update_draft_sql : insert_draft_sql, work.draft_id, context.draft_writer,
                              title, draft_format, std::nullopt, sha256(content), options.draft_lifetime.count(),
                              work.revision.value_or(work.user));
    statement.parameters[4] = std::move(content);
    if (!work.revision) {
        statement.parameters.emplace_back(work.owner);
    }
    return statement;
}

/// An attempt in doubt must not commit behind the back of whatever the user does instead.
void require_not_stored(Context& context) {
    if (const std::optional<StoredReceipt> stored = context.unsettled ? settle(context) : std::nullopt) {
        throw_already_committed(*stored, stored->digest == find_changes(context.work).digest);
    }
}

}  // namespace

void suspend(Context& context, const std::string& title) {
    if (context.within != nullptr || !context.during_commit.empty() || !context.after_commit.empty()) {
        throw UsageError{
            "Cannot suspend: a draft can keep neither a system transaction nor the functions given to "
            "during_commit() and after_commit(). Set those in the request that commits."};
    }
    Work& work = context.work;
    require_not_stored(context);
    context.fill_keys();
    if (context.draft_writer.empty()) {
        context.draft_writer = random_id();
    }
    Batch batch = context.batch();
    batch.statements.push_back(store_draft(context, title));
    if (!work.revision) {
        batch.statements.push_back(refuse_if_receipt(work.receipt_id));
    }
    if (!work.locks.empty()) {
        batch.statements.push_back(locks::renew_live(work.owner));
    }
    batch.idempotent = true;
    batch.afterwards = context.core->chores();
    Outcome outcome = context.executor().attempt(batch);
    if (outcome.failure && is_refusal(*outcome.failure)) {
        if (const std::optional<StoredReceipt> stored =
                read_receipt(run_read(context.source, select_receipt(work.receipt_id)))) {
            throw_already_committed(*stored, stored->digest == find_changes(work).digest);
        }
        throw_conflict(context, {{.kind = Stale::Kind::draft}});
    }
    const std::vector<Result> results = std::move(outcome).results_or_throw();
    if (!work.locks.empty()) {
        note_renewal(work, results.back());
    }
    context.phase = Phase::suspended;
}

void resume(Context& context) {
    Work& work = context.work;
    constexpr std::string_view own_draft =
        "FROM holdfast.drafts WHERE id = $1 AND user_name = $2 AND expires_at > now()";
    Batch batch = context.batch();
    batch.statements = {
        sql(fmt::format("SELECT revision, format, content, checksum {}", own_draft), work.draft_id, work.user),
        sql(fmt::format("SELECT holdfast.refuse() WHERE NOT EXISTS (SELECT {})", own_draft), work.draft_id, work.user),
        locks::renew_live(work.owner)};
    batch.idempotent = true;
    const Outcome outcome = context.executor().attempt(batch);
    if (outcome.failure && !is_refusal(*outcome.failure)) {
        std::rethrow_exception(outcome.failure->error);
    }
    const Result& draft = outcome.results.front();
    if (outcome.failure || draft.empty()) {
        // Asked only now, so that it sees the very commit that took the draft away.
        if (const std::optional<StoredReceipt> stored =
                read_receipt(run_read(context.source, select_receipt(work.owner)));
            stored && stored->receipt.user == work.user) {
            throw_already_committed(*stored, true);
        }
        throw NotFound{
            "Cannot resume the draft: this user has none with that id. It may have been discarded, or have expired."};
    }
    try {
        const std::string_view content = draft.cell(0, 2).value_or("");
        if (const int format = draft.get<int>(0, 1); format != draft_format) {
            throw ValueError{
                fmt::format("it is in format {}, and this version of Holdfast reads format {}.", format, draft_format)};
        }
        if (sha256(content) != draft.cell(0, 3)) {
            throw ValueError{"it is damaged: its checksum does not match."};
        }
        read_draft(context, content);
    } catch (const ValueError& error) {
        throw ValueError{
            fmt::format(
                "Cannot resume the draft: {} It stays stored, for the program that wrote it, or to be discarded.",
                error.what()),
            error.facts()};
    }
    work.revision = draft.get<std::string>(0, 0);
    note_renewal(work, outcome.results.back());
    take_missing_locks(context);
}

void abandon(Context& context) {
    Work& work = context.work;
    require_not_stored(context);
    if (work.revision || !context.draft_writer.empty() || !work.locks.empty()) {
        Batch batch = context.batch();
        batch.statements = {sql("DELETE FROM holdfast.drafts WHERE id = $1", work.draft_id),
                            locks::release_all(work.owner), select_receipt(work.owner)};
        batch.idempotent = true;
        if (const std::optional<StoredReceipt> stored = read_receipt(context.executor().run(batch).back())) {
            throw_already_committed(*stored, stored->digest == find_changes(work).digest);
        }
    }
    work.locks.clear();
    context.phase = Phase::abandoned;
}

}  // namespace holdfast::detail
