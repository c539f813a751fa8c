#include "receipts/at_most_once.hpp"

#include "query/loads.hpp"
#include "receipts/attempts.hpp"
#include "receipts/content_digest.hpp"

#include <holdfast/orm/detail/backoff.hpp>

namespace holdfast::detail {
namespace {

std::vector<Result> ask_until_answered(const Context& context, std::vector<Statement> statements) {
    Batch batch = context.batch();
    batch.statements = std::move(statements);
    batch.idempotent = true;
    const auto start = std::chrono::steady_clock::now();
    for (int asking = 0;; ++asking) {
        if (Outcome outcome = context.executor().attempt(batch); !outcome.failure) {
            return std::move(outcome.results);
        }
        if (out_of_time() || std::chrono::floor<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start) >=
                                 context.core->options.settle_time) {
            throw CommitInDoubt{
                "Cannot tell whether the commit was stored: its answer was lost, and the server has been out of reach "
                "since. Call commit() again, which never stores it twice."};
        }
        back_off(asking);
    }
}

/// The attempt's row says only whether it was stored. What it stored is known here.
std::optional<StoredReceipt> settle_by_attempt(const Context& context, const Doubt& doubt) {
    const DatabaseOptions& options = context.core->options;
    const Result row = ask_until_answered(context, {settle_attempt(context.attempt, options.receipt_lifetime)}).front();
    if (const std::optional<Timestamp> committed_at = read_attempt(row, options.attempt_lifetime)) {
        return StoredReceipt{{context.work.user, *committed_at, doubt.written}, context.attempt, doubt.digest};
    }
    if (std::chrono::system_clock::now() - doubt.sent_at >= options.attempt_lifetime) {
        throw CommitInDoubt{
            "Cannot tell whether the commit was stored: its answer was lost so long ago that the record of it may have "
            "expired. Look in the database before repeating the work."};
    }
    return std::nullopt;
}

void explain_earlier_commit(const Setback& setback) {
    if (setback.failure.facts.sqlstate != "23505") {
        setback.rethrow_unless_refusal();
    }
    Context& context = setback.context;
    if (proof_for(context).kind == Proof::Kind::receipt) {
        throw_if_committed(read_receipt(run_read(context.source, select_receipt(context.work.receipt_id))),
                           context.work, setback.changes);
    } else {
        // Only a forked copy of this transaction has the same id, and what that one stored is not known.
        throw_if_committed(settle_by_attempt(context, {std::chrono::system_clock::now(), {}, {}}), context.work,
                           setback.changes);
    }
    context.attempt = next_attempt(context.attempt);
}

}  // namespace

Proof proof_for(const Context& context) {
    const DatabaseOptions& options = context.core->options;
    if (context.work.has_draft() || context.work.has_idempotency_key()) {
        return {Proof::Kind::receipt, context.attempt, options.receipt_lifetime};
    }
    // Inside the user's transaction there is no answer of our own to lose.
    return context.within == nullptr ? Proof{Proof::Kind::attempt, context.attempt, options.attempt_lifetime} : Proof{};
}

void add_proof_step(Steps& steps, const Work& work, const Changes& changes, const Proof& proof) {
    if (proof.kind != Proof::Kind::none) {
        steps.push_back({proof.kind == Proof::Kind::receipt
                             ? insert_receipt(work, changes, proof.attempt, proof.lifetime)
                             : insert_attempt(proof.attempt, proof.lifetime),
                         explain_earlier_commit});
    }
}

void add_proof_check(Steps& steps, const Work& work, const Proof& proof) {
    if (proof.kind == Proof::Kind::receipt) {
        steps.push_back({refuse_if_receipt(work.receipt_id), explain_earlier_commit});
    }
}

void begin_doubt(Context& context, const Changes& changes, std::chrono::system_clock::time_point sent_at) {
    context.doubt = {sent_at, content_digest(context.work, changes), changes.written()};
}

std::optional<StoredReceipt> settle(Context& context) {
    if (!context.doubt) {
        return std::nullopt;
    }
    const Proof proof = proof_for(context);
    std::optional<StoredReceipt> stored =
        proof.kind == Proof::Kind::receipt
            ? read_receipt(
                  ask_until_answered(context, settle_receipt(context.work, proof.attempt, proof.lifetime)).back())
            : settle_by_attempt(context, *context.doubt);
    if (!stored) {
        context.doubt.reset();
        context.attempt = next_attempt(context.attempt);
    }
    return stored;
}

void require_not_stored(Context& context) {
    if (const std::optional<StoredReceipt> stored = settle(context)) {
        throw_if_committed(stored, context.work, find_changes(context.work));
    }
}

}  // namespace holdfast::detail
