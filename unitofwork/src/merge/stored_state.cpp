#include "merge/stored_state.hpp"

#include "tracking/differences.hpp"
#include "tracking/etags.hpp"

#include "query/loads.hpp"
#include "query/queries.hpp"
#include "sql/tuples.hpp"

#include <algorithm>

namespace holdfast::detail {
namespace {

Statement answer_statement(const TrackedQuery& tracked) {
    const Table& table = *tracked.table;
    Statement statement;
    statement.sql = tracked.query.yield.function == Function::rows
                        ? select_sql(statement, table, tracked.query, column_list(table, table.identity, "t"))
                        : yield_sql(statement, table, tracked.query);
    return statement;
}

std::vector<Value> read_answer(const TrackedQuery& tracked, const Result& result) {
    if (tracked.query.yield.function != Function::rows) {
        return {result.get<Value>()};
    }
    const std::vector<std::string> keys = read_keys(*tracked.table, result);
    return {keys.begin(), keys.end()};
}

bool has_changed(const Entry& entry, const Record* mine, const Record& theirs) {
    const Table& table = *entry.table;
    const Columns compared = entry.compared(mine);
    if (entry.stale_etag || std::any_of(compared.begin(), compared.end(), [&](std::size_t column) {
            return !same(table.columns[column], entry.base->values[column], theirs.values[column]);
        })) {
        return true;
    }
    return entry.covers_children() && !same_content(table, *entry.base, {entry.base->values, theirs.children});
}

void name_the_writer(const Table& table, const Record& theirs, Stale& stale) {
    stale.found_version = version_of(table, theirs);
    if (const std::optional<std::size_t> by = table.with_role(Role::modified_by)) {
        stale.changed_by = theirs.values[*by];
    }
    for (const Role role : {Role::version, Role::modified_at}) {
        if (const std::optional<std::size_t> at = table.with_role(role);
            at && table.columns[*at].kind != Kind::integer) {
            stale.changed_at = from_value<std::optional<Timestamp>>(theirs.values[*at]);
        }
    }
}

}  // namespace

const Record* Survey::row(const Entry& entry) const {
    const auto found = rows.find(&entry);
    return found == rows.end() ? nullptr : &found->second;
}

bool is_surveyed(const Entry& entry) {
    return entry.checked() || entry.missed || (!entry.adjustments.empty() && !entry.present);
}

Survey take_survey(const Context& context) {
    const Work& work = context.work;
    std::unordered_map<const Table*, std::vector<std::string>> keys;
    for (const Entry& entry : work.entries) {
        if (is_surveyed(entry)) {
            keys[entry.table].push_back(entry.key);
        }
    }
    std::vector<Statement> statements{sql("SELECT revision FROM holdfast.drafts WHERE id = $1", work.draft_id),
                                      select_receipt(work.receipt_id)};
    std::vector<Load> loads;
    for (const auto& [table, of_table] : keys) {
        statements.push_back(loads.emplace_back(*table, of_table).statement());
    }
    for (const auto& [signature, query] : work.queries) {
        statements.push_back(answer_statement(query));
    }
    const std::vector<Result> results = run_reads(context.source, std::move(statements));

    Survey survey{{}, {}, results[0].empty() ? std::nullopt : results[0].get<Value>(), read_receipt(results[1])};
    auto result = results.begin() + 2;
    for (const Load& load : loads) {
        LoadedRows loaded = std::move(load.read(*result++).front());
        for (Record& row : loaded.records) {
            const Entry* entry = work.find(*loaded.table, key_of(*loaded.table, row));
            survey.rows.emplace(entry, std::move(row));
        }
    }
    for (const auto& [signature, query] : work.queries) {
        survey.answers.push_back(read_answer(query, *result++));
    }
    return survey;
}

std::optional<Stale> staleness(const Entry& entry, const Record* mine, const Record* theirs) {
    Stale stale{.table = entry.table->name, .key = entry.key};
    if (theirs == nullptr && (entry.checked() || (!entry.adjustments.empty() && !entry.present))) {
        stale.kind = Stale::Kind::removed;
    } else if (theirs != nullptr && entry.missed) {
        stale.kind = Stale::Kind::appeared;
    } else if (theirs == nullptr || !entry.checked() || !has_changed(entry, mine, *theirs)) {
        return std::nullopt;
    }
    if (entry.checked()) {
        stale.expected_version =
            entry.stale_etag ? version_in(*entry.stale_etag) : version_of(*entry.table, *entry.base);
    }
    if (theirs != nullptr) {
        name_the_writer(*entry.table, *theirs, stale);
    }
    return stale;
}

bool is_stale(const TrackedQuery& query, const std::vector<Value>& answer) {
    const Column* column = yield_column(*query.table, query.query);
    return column != nullptr ? !same(*column, query.answer.at(0), answer.at(0)) : query.answer != answer;
}

bool draft_is_stale(const Context& context, const Survey& survey) {
    return context.work.revision && survey.revision != context.work.revision &&
           !survey.revision.value_or("").starts_with(context.draft_writer + '.');
}

}  // namespace holdfast::detail
