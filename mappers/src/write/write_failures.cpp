#include <holdfast/orm/detail/refusal.hpp>
#include "write/writes.hpp"

#include <fmt/core.h>

namespace holdfast::detail {
namespace {

/// The server does not say which value it could not take, so this offers it each one on its own.
void find_unfit_value(const WriteStep& step, Executor& executor, ErrorFacts& facts) {
    Batch probes{.keeps_session = true};
    std::vector<std::pair<const RowWrite*, const Column*>> probed;
    for (const RowWrite& write : step.rows) {
        for (const Assignment& assignment : *write.assignments) {
            if (const Column& column = write.table->columns[assignment.column]; assignment.fill == Fill::value) {
                probes.statements.push_back(
                    {"SELECT $1::" + column.catalog.declared_type, {write.row().values[assignment.column]}});
                probed.emplace_back(&write, &column);
            }
        }
    }
    const Outcome outcome = executor.attempt(probes);
    if (outcome.failure && outcome.failure->statement &&
        outcome.failure->facts.sqlstate.starts_with(facts.sqlstate.substr(0, 2))) {
        const auto [write, column] = probed[*outcome.failure->statement];
        facts.key = shown_key(*write->table, key_of(*write->table, write->row()));
        facts.column = column->name;
    }
}

[[noreturn]] void throw_cascade(const WriteStep& step, const std::string& attempt, const std::string& key) {
    const Cascade& cascade = *step.cascade;
    if (step.aim == Aim::count_before) {
        throw UsageError{
            fmt::format("{}: only the server's statistics can tell whether the foreign key {} changes rows "
                        "of {}, and they are off. Turn track_counts on.",
                        attempt, cascade.constraint, cascade.reached),
            {.table = cascade.reached, .constraint = cascade.constraint, .key = key}};
    }
    throw ConstraintViolation{
        fmt::format("{}: the foreign key {} would change rows of {} unseen. Remove or "
                    "re-point them in the same transaction.",
                    attempt, cascade.constraint, cascade.reached),
        {.sqlstate = "23503", .table = cascade.reached, .constraint = cascade.constraint, .key = key}};
}

/// The server's detail begins like "Key (email)=(", in any language. A policy can keep it back.
[[noreturn]] void throw_value_taken(const Table& table, ErrorFacts facts) {
    const std::size_t start = facts.detail.find('(');
    const std::size_t end = facts.detail.find(")=(");
    const std::string taken =
        start < end && end != std::string::npos ? facts.detail.substr(start + 1, end - start - 1) : "value";
    facts.column = table.named(taken) ? taken : "";
    throw ConstraintViolation{
        fmt::format(
            "Cannot restore {}{}{}: another row now has its {}, which {} keeps unique. Change it in one of the two.",
            table.name, facts.key.empty() ? "" : " ", facts.key, taken, facts.constraint),
        facts};
}

}  // namespace

void throw_passed_by(const Table& table, const std::string& attempt, const ErrorFacts& facts) {
    throw DatabaseError{
        fmt::format("{}: the write affected no row, so all was rolled back. Look for {} that skips it.", attempt,
                    table.row_security ? "a row security policy that forbids it to this role, or a trigger"
                    : table.has_rules  ? "a rule or a trigger"
                                       : "a trigger or a policy"),
        facts};
}

void throw_write_failure(const WriteStep& step, const Failure& failure, Executor& executor) {
    ErrorFacts facts = failure.facts;
    const bool unfit = facts.sqlstate.starts_with("22");
    if (step.rows.empty() || !(unfit || facts.sqlstate.starts_with("23") || is_refusal(failure))) {
        std::rethrow_exception(failure.error);
    }
    const RowWrite& write = step.rows.front();
    const std::string& table = write.table->name;
    facts.key = step.rows.size() == 1 ? shown_key(*write.table, key_of(*write.table, write.row())) : "";
    // A domain's constraint comes with no table either.
    if (!is_refusal(failure) && (unfit || facts.table.empty())) {
        find_unfit_value(step, executor, facts);
    }
    if (facts.table.empty()) {
        facts.table = table;
    }
    const std::string attempt = fmt::format("Cannot {} {}{}{}{}{}", write.verb == Verb::remove ? "remove" : "store",
                                            table, facts.column.empty() ? "" : ".", facts.column,
                                            facts.key.empty()      ? ""
                                            : facts.column.empty() ? " "
                                                                   : " of row ",
                                            facts.key);
    if (step.cascade != nullptr) {
        throw_cascade(step, attempt, facts.key);
    }
    if (is_refusal(failure) && failure.facts.server_message.ends_with(other_key_reason)) {
        throw DatabaseError{attempt +
                                ": a trigger skips the row or changes the key that its children need, so all was "
                                "rolled back. Give it a key that the trigger keeps, or add the children afterwards.",
                            facts};
    }
    if (is_refusal(failure)) {
        throw_passed_by(*write.table, attempt, facts);
    }
    if (facts.sqlstate == "23505" && clears_mark(write)) {
        throw_value_taken(*write.table, facts);
    }
    if (facts.sqlstate == "23505" && write.table->deletion) {
        throw ConstraintViolation{
            fmt::format(
                "{}: {}. The row that has the value may be a removed one: restore or purge that, or correct the data.",
                attempt, facts.server_message),
            facts};
    }
    if (is_on_spare_position(write)) {
        throw ConstraintViolation{
            fmt::format("{}: to reorder its rows, one must have a spare position for a moment, and the table allows "
                        "none. Allow 0, or make the unique constraint on the position DEFERRABLE.",
                        attempt),
            facts};
    }
    if (unfit) {
        throw ValueError{fmt::format("{}: {}. Correct the value and commit again.", attempt, facts.server_message),
                         facts};
    }
    throw ConstraintViolation{fmt::format("{}: {}. Correct the data and commit again.", attempt, facts.server_message),
                              facts};
}

}  // namespace holdfast::detail
