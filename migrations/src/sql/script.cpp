#include "sql/script.hpp"

#include "files/sections.hpp"

#include <algorithm>

namespace holdfast::detail {
namespace {

bool opens_block(const SqlStatement& statement) {
    return statement.kind == SqlStatement::Kind::begin;
}

bool closes_block(const SqlStatement& statement) {
    return statement.kind == SqlStatement::Kind::commit || statement.kind == SqlStatement::Kind::rollback;
}

bool controls_transaction(const SqlStatement& statement) {
    return opens_block(statement) || closes_block(statement);
}

/// Flyway leaves the transaction by itself, and golang-migrate sends a file of one statement with none around it.
bool opts_out_unmarked(const Script& script) {
    const Form form = script.migration->form;
    return (form == Form::flyway || (form == Form::paired && script.statements.size() == 1)) &&
           std::ranges::any_of(script.statements, [](const SqlStatement& statement) {
               return statement.kind == SqlStatement::Kind::standalone ||
                      statement.kind == SqlStatement::Kind::concurrent;
           });
}

/// A file may step out of its runner's transaction with COMMIT, and back in with BEGIN. This supplies the runner's
/// half.
void supply_outer_transaction(std::vector<SqlStatement>& statements) {
    const auto first = std::ranges::find_if(statements, controls_transaction);
    if (first == statements.end() || opens_block(*first)) {
        return;
    }
    statements.insert(statements.begin(), {.text = "BEGIN", .kind = SqlStatement::Kind::begin});
    if (opens_block(*std::find_if(statements.rbegin(), statements.rend(), controls_transaction))) {
        statements.push_back(
            {.text = "COMMIT", .offset = statements.back().offset, .kind = SqlStatement::Kind::commit});
    }
}

void refuse_open_block(const Script& script) {
    const auto last = std::find_if(script.statements.rbegin(), script.statements.rend(), controls_transaction);
    if (last != script.statements.rend() && opens_block(*last)) {
        script.file->refuse(last->offset, "this BEGIN has no COMMIT. Add one, or remove the BEGIN.");
    }
}

/// Whether all that the file does, but for settings, is within one BEGIN and COMMIT.
bool is_one_block(const std::vector<SqlStatement>& statements) {
    const auto does_work = [](const SqlStatement& statement) { return statement.kind != SqlStatement::Kind::setting; };
    return std::ranges::count_if(statements, controls_transaction) == 2 &&
           opens_block(*std::ranges::find_if(statements, does_work)) &&
           std::find_if(statements.rbegin(), statements.rend(), does_work)->kind == SqlStatement::Kind::commit;
}

}  // namespace

Script script_of(const Migration& migration, Direction direction) {
    const Sections sections = sections_of(migration, direction);
    Script script{.migration = &migration, .direction = direction, .file = sections.file};
    for (const std::string_view part : sections.parts) {
        split_statements(*sections.file, part, script.statements);
    }
    const bool in_transaction = sections.in_transaction.value_or(!opts_out_unmarked(script));
    if (in_transaction) {
        supply_outer_transaction(script.statements);
    }
    refuse_open_block(script);
    if (is_one_block(script.statements)) {
        script.begin = std::ranges::find_if(script.statements, opens_block)->text;
        std::erase_if(script.statements, controls_transaction);
    } else {
        script.atomic = in_transaction && std::ranges::none_of(script.statements, controls_transaction);
    }
    return script;
}

}  // namespace holdfast::detail
