#include "check/verdict.hpp"

#include "check/advice.hpp"
#include "files/text.hpp"
#include "sql/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace holdfast::detail {
namespace {

using Finding = CheckedStatement::Finding;
using Findings = std::vector<Finding>;

const char* name_of_lock(TableLock lock) {
    constexpr std::array names{"",      "ACCESS SHARE",        "ROW SHARE", "ROW EXCLUSIVE",   "SHARE UPDATE EXCLUSIVE",
                               "SHARE", "SHARE ROW EXCLUSIVE", "EXCLUSIVE", "ACCESS EXCLUSIVE"};
    return names.at(static_cast<std::size_t>(lock));
}

/// The words that stand outside parentheses, strings and comments, in lower case and each between spaces.
std::string outer_words(const SourceFile& file, std::string_view statement) {
    std::string words = " ";
    int depth = 0;
    Scanner scanner{file, statement};
    while (const std::optional<std::string_view> token = scanner.next()) {
        depth += *token == "(" ? 1 : *token == ")" ? -1 : 0;
        if (depth == 0 && token->find_first_of("'\"$-/") == std::string_view::npos) {
            words += lowered(*token) + ' ';
        }
    }
    return words;
}

/// Cuts the text off where it gives a password, as a statement on a role, a subscription or a server can.
void hide_password(std::string& text) {
    constexpr std::string_view word = "password";
    const std::string lower = lowered(text);
    for (auto at = lower.find(word); at != std::string::npos; at = lower.find(word, at + 1)) {
        const std::string_view rest = trimmed(std::string_view{lower}.substr(at + word.size()));
        if (rest.find_first_of("'=$") == 0 || rest.starts_with("e'")) {
            text.replace(at + word.size(), std::string::npos, " ...");
            return;
        }
    }
}

void judge_work(const Rehearsed& rehearsed, Findings& findings) {
    const std::string_view statement = rehearsed.statement->text;
    const Effects& effects = rehearsed.effects;
    const auto worst = std::ranges::max_element(effects.tables, {}, [](const TableEffect& one) {
        return std::pair{one.work, one.lock};
    });
    if (worst == effects.tables.end() || worst->work == TableWork::none) {
        return;
    }
    if (const std::optional<BlockingLock>& held = effects.blocking) {
        const bool rewrites = worst->work == TableWork::rewrite;
        findings.push_back({.problem = fmt::format(
                                "It {} {} while the {} lock on {} keeps others from {} it.",
                                rewrites ? "rewrites" : "scans", worst->table, name_of_lock(held->lock), held->table,
                                held->lock == TableLock::access_exclusive ? "reading or writing" : "writing"),
                            .advice = advice_on_blocking(statement, *held, rewrites)});
        return;
    }
    // An empty copy has no rows to lock, so only the text tells whether it is all of them.
    const std::string words =
        worst->lock >= TableLock::row_exclusive ? outer_words(*rehearsed.script->file, statement) : "";
    const bool may_change =
        words.starts_with(" update ") || words.starts_with(" delete ") || words.starts_with(" with ");
    if (may_change && (has_words(words, "update") || has_words(words, "delete")) && !has_words(words, "insert")) {
        const bool all = !has_words(words, "where");
        findings.push_back(
            {.level = all ? Finding::Level::error : Finding::Level::warning,
             .problem = fmt::format("It scans {}, and keeps others from writing {} until its transaction ends.",
                                    worst->table, all ? "any of its rows" : "the rows that it changes"),
             .advice = advice_on_backfill});
    }
}

void judge_change(const SchemaChange& change, DraftUses& drafts, Findings& findings) {
    using enum SchemaChange::What;
    if (change.what != redefined) {
        findings.push_back({.kind = Finding::Kind::breaks,
                            .problem = fmt::format("It {} {}, which running code may use.",
                                                   change.what == dropped ? "drops" : "renames", change.subject),
                            .advice = advice_on_lost_name(change)});
    }
    if (const std::size_t count = change.table.empty() ? 0 : drafts.count(change.table, change.column); count > 0) {
        findings.push_back(
            {.level = Finding::Level::warning,
             .kind = Finding::Kind::drafts,
             .problem = fmt::format("{} suspended {} {}, which it {}.", count, count == 1 ? "draft uses" : "drafts use",
                                    change.subject,
                                    change.what == dropped   ? "drops"
                                    : change.what == renamed ? "renames"
                                                             : "changes"),
             .advice = "What was typed there may no longer fit. `holdfast drafts list` shows whose drafts are open."});
    }
}

Findings findings_of(const Rehearsed& rehearsed, DraftUses& drafts) {
    switch (rehearsed.end) {
        case Rehearsed::End::failed:
            return {{.kind = Finding::Kind::fails,
                     .problem = fmt::format("It fails: {}.", rehearsed.cause),
                     .advice = "Correct it or, if it fails only in the scratch database, accept this."}};
        case Rehearsed::End::left_out:
            return {{.level = Finding::Level::warning,
                     .kind = Finding::Kind::not_rehearsed,
                     .problem = fmt::format("It was not rehearsed: {}.", rehearsed.cause)}};
        case Rehearsed::End::locks_everything:
            return {{.problem = "It locks and rebuilds every table in turn, the server's own among them.",
                     .advice = "Name the tables, and use plain VACUUM or REINDEX with CONCURRENTLY."}};
        default:
            Findings findings;
            judge_work(rehearsed, findings);
            for (const SchemaChange& change : rehearsed.effects.changes) {
                judge_change(change, drafts, findings);
            }
            return findings;
    }
}

}  // namespace

CheckedStatement judge(const Rehearsed& rehearsed, DraftUses& drafts) {
    CheckedStatement checked{
        .file = rehearsed.script->name(), .line = rehearsed.line, .findings = findings_of(rehearsed, drafts)};
    if (rehearsed.statement == nullptr) {
        return checked;
    }
    checked.sql = rehearsed.statement->text;
    hide_password(checked.sql);
    for (const TableEffect& effect : rehearsed.effects.tables) {
        checked.tables.push_back({effect.table, name_of_lock(effect.lock), effect.work});
    }
    // How many drafts there are is known only now, so no comment has accepted that.
    for (Finding& finding : checked.findings) {
        if (rehearsed.statement->accepted && finding.kind != Finding::Kind::drafts) {
            finding.level = Finding::Level::accepted;
        }
    }
    return checked;
}

}  // namespace holdfast::detail
