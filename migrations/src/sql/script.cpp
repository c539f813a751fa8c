#include "sql/script.hpp"

#include "files/sections.hpp"
#include "sql/splitter.hpp"

#include <algorithm>
#include <iterator>

namespace holdfast::detail {
namespace {

using StatementSpan = std::span<const SqlStatement>;

bool does_work(const SqlStatement& statement) {
    return statement.kind != SqlStatement::Kind::setting;
}

/// Flyway leaves the transaction by itself, and golang-migrate sends a file of one statement with none around it.
bool opts_out_unmarked(Form form, StatementSpan statements) {
    return (form == Form::flyway || (form == Form::paired && statements.size() == 1)) &&
           std::ranges::any_of(statements, &SqlStatement::refuses_transaction);
}

/// PostgreSQL lets no transaction use a value that it has added to an enum.
bool uses_new_label(StatementSpan statements) {
    for (std::size_t at = 0; at < statements.size(); ++at) {
        const std::string_view label = statements[at].new_label;
        if (!label.empty() && std::ranges::any_of(statements.subspan(at + 1), [&](const SqlStatement& later) {
                return later.new_label.empty() && later.text.find(label) != std::string_view::npos;
            })) {
            return true;
        }
    }
    return false;
}

/// Whether statements that reach up to a COMMIT or their section's end share a transaction, though none was begun.
/// What would fail in one, and so under its own tool, runs as written.
bool go_together(const SourceFile& file, StatementSpan stretch, Sending sending) {
    const StatementSpan loose{stretch.begin(), std::ranges::find_if(stretch, &SqlStatement::controls_transaction)};
    if (sending == Sending::one_by_one || stretch.size() < 2 || std::ranges::none_of(loose, does_work)) {
        return false;
    }
    const auto needing = std::ranges::find_if(loose, &SqlStatement::needs_transaction);
    if (const auto refusing = std::ranges::find_if(loose, &SqlStatement::refuses_transaction);
        refusing != loose.end()) {
        if (needing != loose.end() && sending == Sending::whole) {
            file.refuse(needing->offset, "this needs a transaction, and line " +
                                             std::to_string(file.line_at(refusing->offset)) +
                                             " cannot run in one. Move that statement to a migration of its own.");
        }
        return false;
    }
    const auto may_commit = [](const SqlStatement& one) { return one.kind == SqlStatement::Kind::procedural; };
    return needing != loose.end() ||
           (sending == Sending::whole && !uses_new_label(stretch) && std::ranges::none_of(loose, may_commit));
}

/// Appends `stretch` as one block, with whichever of BEGIN and COMMIT it lacks.
void append_block(StatementSpan stretch, std::vector<SqlStatement>& statements) {
    const auto begin = std::ranges::find_if(stretch, &SqlStatement::opens_block);
    statements.push_back(
        begin != stretch.end() ? *begin : SqlStatement{"BEGIN", stretch.front().offset, SqlStatement::Kind::begin});
    std::ranges::remove_copy_if(stretch, std::back_inserter(statements), &SqlStatement::opens_block);
    if (!stretch.back().ends_block()) {
        statements.push_back({"COMMIT", stretch.back().offset, SqlStatement::Kind::commit});
    }
}

/// Appends a section's statements, with the transactions that its tool gives them spelled out.
void append_section(const Section& section, StatementSpan rest, Script& script) {
    const Form form = script.migration->form;
    const bool in_transaction = section.in_transaction.value_or(!opts_out_unmarked(form, rest));
    const Sending sending = in_transaction || section.in_transaction ? section.sending : Sending::one_by_one;
    for (bool first = true; !rest.empty(); first = false) {
        const auto end = std::ranges::find_if(rest, &SqlStatement::ends_block);
        const StatementSpan stretch{rest.begin(), end == rest.end() ? end : end + 1};
        rest = rest.subspan(stretch.size());
        const auto begin = std::ranges::find_if(stretch, &SqlStatement::opens_block);
        const bool left_open = begin != stretch.end() && !stretch.back().ends_block();
        // A file may step back into its tool's transaction. A lone BEGIN may be golang-migrate's, which commits
        // nothing.
        if (left_open && (!in_transaction || (first && (form == Form::plain || form == Form::paired)))) {
            script.file->refuse(begin->offset, "this BEGIN has no COMMIT. Add one, or remove the BEGIN.");
        }
        const bool is_tools_own = first && in_transaction;
        if ((is_tools_own && begin == stretch.end()) ||
            go_together(*script.file, stretch, is_tools_own ? Sending::whole : sending)) {
            append_block(stretch, script.statements);
        } else {
            script.statements.insert(script.statements.end(), stretch.begin(), begin);
            if (begin != stretch.end()) {
                append_block({begin, stretch.end()}, script.statements);
            }
        }
    }
}

/// Whether all that the file does, but for settings, is within one BEGIN and COMMIT.
bool is_one_block(const std::vector<SqlStatement>& statements) {
    return std::ranges::count_if(statements, &SqlStatement::controls_transaction) == 2 &&
           std::ranges::find_if(statements, does_work)->opens_block() &&
           std::find_if(statements.rbegin(), statements.rend(), does_work)->kind == SqlStatement::Kind::commit;
}

}  // namespace

StatementSpan first_piece(StatementSpan statements) {
    const auto last = statements.front().opens_block() ? std::ranges::find_if(statements, &SqlStatement::ends_block)
                                                       : statements.begin();
    return {statements.begin(), last + 1};
}

Script script_of(const Migration& migration, Direction direction) {
    const Sections sections = sections_of(migration, direction);
    Script script{.migration = &migration, .direction = direction, .file = sections.file};
    if (sections.file == nullptr) {
        return script;
    }
    Splitter splitter{*sections.file, direction};
    for (const Section& section : sections.all) {
        append_section(section, splitter.split(section.parts), script);
    }
    if (is_one_block(script.statements)) {
        script.begin = std::ranges::find_if(script.statements, &SqlStatement::opens_block)->text;
        std::erase_if(script.statements,
                      [](const SqlStatement& statement) { return statement.controls_transaction(); });
    } else {
        script.atomic = script.statements.empty();
    }
    return script;
}

}  // namespace holdfast::detail
