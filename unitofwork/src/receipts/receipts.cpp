#include "receipts/receipts.hpp"

#include "receipts/content_digest.hpp"
#include "tracking/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace holdfast::detail {
namespace {

constexpr std::array<std::string_view, 3> action_names{"added", "changed", "removed"};
constexpr std::string_view receipt_columns = "user_name, committed_at, written, attempt, digest, settings_digest";
constexpr std::string_view insert_sql =
    "INSERT INTO holdfast.receipts (attempt, id, owner, user_name, digest, written, committed_at, expires_at, "
    "settings_digest) VALUES ($1, $2, $3, $4, $5, $6, now(), now() + $7::int8 * interval '1 second', $8)";

}  // namespace

Statement insert_receipt(const Work& work, const Changes& changes, const std::string& attempt,
                         std::chrono::seconds lifetime) {
    ArrayLiteral triples;
    for (const Written& one : changes.written()) {
        triples.add(action_names[static_cast<std::size_t>(one.action)]);
        triples.add(one.table);
        triples.add(one.key);
    }
    // A draft is looked up by its owner, which is the receipt's id unless there is an idempotency key.
    return {std::string{insert_sql},
            {attempt, work.receipt_id, work.has_idempotency_key() ? Value{work.owner} : Value{}, work.user,
             content_digest(work, changes), std::move(triples).finish(), std::to_string(lifetime.count()),
             settings_digest(work)}};
}

Statement select_receipt(const std::string& id) {
    // Planned each time: the table grows from nothing much faster than its statistics follow.
    return {fmt::format("SELECT {} FROM holdfast.receipts WHERE id = $1 OR owner = $1", receipt_columns), {id}, false};
}

Statement refuse_if_receipt(const std::string& id) {
    return {"SELECT holdfast.refuse('it was committed before') FROM holdfast.receipts WHERE id = $1", {id}, false};
}

std::optional<StoredReceipt> read_receipt(const Result& result) {
    if (result.empty()) {
        return std::nullopt;
    }
    StoredReceipt stored{{result.get<std::string>(0, 0), result.get<Timestamp>(0, 1)},
                         result.get<std::string>(0, 3),
                         result.get<std::string>(0, 4),
                         result.get<Value>(0, 5)};
    const auto triples = result.get<std::vector<std::string>>(0, 2);
    for (std::size_t index = 0; index + 2 < triples.size(); index += 3) {
        const auto action = std::find(action_names.begin(), action_names.end(), triples[index]) - action_names.begin();
        stored.receipt.written.push_back(
            {static_cast<Written::Action>(action), triples[index + 1], triples[index + 2]});
    }
    return stored;
}

std::vector<Statement> settle_receipt(const Work& work, const std::string& attempt, std::chrono::seconds lifetime) {
    // The receipt is read by a write, so that the answer waits for a synchronous standby as the lost one did.
    return {sql(fmt::format("{} ON CONFLICT DO NOTHING", insert_sql), attempt, "void:" + attempt, std::nullopt,
                work.user, std::nullopt, "{}", lifetime.count(), std::nullopt),
            {fmt::format("UPDATE holdfast.receipts SET written = written WHERE id = $1 RETURNING {}", receipt_columns),
             {work.receipt_id},
             false}};
}

Statement sweep_receipts() {
    return delete_expired("receipts");
}

bool is_same_content(const StoredReceipt& stored, const Work& work, const Changes& changes) {
    return stored.digest == content_digest(work, changes) &&
           (!stored.settings_digest || *stored.settings_digest == settings_digest(work));
}

void throw_already_committed(const StoredReceipt& stored, bool same_content) {
    throw AlreadyCommitted{
        fmt::format("This business transaction was already committed at {}{}", *to_value(stored.receipt.committed_at),
                    same_content ? ". Show its result." : ", with other content. Begin another for these edits."),
        stored.receipt, same_content};
}

void throw_if_committed(const std::optional<StoredReceipt>& stored, const Work& work, const Changes& changes) {
    if (stored) {
        throw_already_committed(*stored, is_same_content(*stored, work, changes));
    }
}

}  // namespace holdfast::detail
