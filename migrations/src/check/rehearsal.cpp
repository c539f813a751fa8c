#include "check/rehearsal.hpp"

#include "check/schema_copy.hpp"
#include "check/watch.hpp"
#include "files/text.hpp"
#include "history/history.hpp"
#include "runner/worker.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace holdfast::detail {
namespace {

using End = Rehearsed::End;

constexpr const char* beyond_scratch = "it reaches beyond the scratch database";

bool starts_with_any(std::string_view words, std::initializer_list<std::string_view> openings) {
    return std::ranges::any_of(openings, [&](std::string_view opening) { return words.starts_with(opening); });
}

bool is_upkeep(const SqlStatement& statement, std::string_view words) {
    return statement.kind == SqlStatement::Kind::concurrent ||
           starts_with_any(words, {" vacuum ", " reindex ", " cluster ", " discard "});
}

/// What a rollback could not take back, or what would lock the real database before it.
bool acts_beyond_undoing(const SqlStatement& statement, std::string_view words) {
    constexpr std::array<std::string_view, 7> calls{" dblink",          " pg_terminate_backend ", " pg_cancel_backend ",
                                                    " pg_reload_conf ", "_replication_slot",      " lo_export ",
                                                    " to program "};
    if (starts_with_any(words, {" alter database ", " alter subscription "}) ||
        (words.starts_with(" copy ") && statement.kind != SqlStatement::Kind::copy) ||
        (statement.kind == SqlStatement::Kind::standalone && !is_upkeep(statement, words))) {
        return true;
    }
    return starts_with_any(words, {" select ", " with ", " do ", " insert ", " update ", " delete "}) &&
           std::ranges::any_of(calls,
                               [&](std::string_view call) { return words.find(call) != std::string_view::npos; });
}

bool rebuilds_whole_database(std::string_view words) {
    const std::string_view last = words.substr(words.rfind(' ', words.size() - 2));
    return (words.starts_with(" reindex ") && (has_words(words, "database") || has_words(words, "system"))) ||
           (words.starts_with(" vacuum ") && has_words(words, "full") &&
            has_words(" full freeze verbose analyze analyse true on ", trimmed(last)));
}

/// `INSERT INTO t VALUES`, if the statement goes on with nothing but values.
std::string plain_insert_of(const std::string& words) {
    const std::size_t values = words.find(" values ");
    return words.starts_with(" insert ") && values != std::string::npos && !has_words(words, "select")
               ? words.substr(0, values)
               : "";
}

/// One file, on a connection of its own. Each statement runs under a savepoint, so that it can be taken back.
class FileRehearsal {
public:
    FileRehearsal(const Script& script, const std::string& url, const CheckRequest& request, Watch& watch,
                  std::vector<Rehearsed>& results)
        : script_{script},
          request_{request},
          watch_{watch},
          results_{results},
          connection_{url, unlimited_work},
          worker_{connection_, std::chrono::minutes{1}} {}

    /// False if it stopped at a failure.
    bool run(const Settings& settings) {
        for (const auto& [name, value] : settings) {
            try {
                run_once(connection_, sql("SELECT pg_catalog.set_config($1, $2, false)", name, value));
            } catch (const DatabaseError&) {  // an administrator's setting, or one that this server lacks
            }
        }
        if (script_.atomic) {
            return run_transaction(script_.begin, script_.statements, "COMMIT");
        }
        for (std::span<const SqlStatement> rest = script_.statements; !rest.empty();) {
            const std::span<const SqlStatement> piece = first_piece(rest);
            rest = rest.subspan(piece.size());
            is_loose_ = !piece.front().opens_block();
            if (!piece.front().ends_block() &&
                !(is_loose_
                      ? run_transaction("BEGIN", piece, "COMMIT")
                      : run_transaction(piece.front().text, piece.subspan(1, piece.size() - 2), piece.back().text))) {
                return false;
            }
        }
        return true;
    }

private:
    bool run_transaction(std::string_view begin, std::span<const SqlStatement> statements, std::string_view end) {
        const std::size_t first = results_.size();
        run_once(connection_, {std::string{begin}});
        is_watching_ = false;
        last_insert_.clear();
        for (const SqlStatement& statement : statements) {
            request_.stop_if_interrupted();
            if (!run_statement(statement)) {
                return false;
            }
        }
        bool undone = false;
        try {
            undone = run_once(connection_, {std::string{end}}).command() == "ROLLBACK";
        } catch (const Error& error) {  // a deferred constraint
            watch_.forget_undone(connection_);
            return note(statements.back(), End::failed, error.facts().server_message);
        }
        // Others see a transaction only as a whole.
        for (Rehearsed& rehearsed : std::span{results_}.subspan(first)) {
            std::erase_if(rehearsed.effects.changes,
                          [&](const SchemaChange& change) { return undone || watch_.is_mended(change); });
        }
        if (undone) {
            watch_.forget_undone(connection_);
        }
        return true;
    }

    bool run_statement(const SqlStatement& statement) {
        const std::string words = words_in(statement.text);
        if (acts_beyond_undoing(statement, words)) {
            return note(statement, End::left_out, beyond_scratch);
        }
        if (is_loose_ && rebuilds_whole_database(words)) {
            return note(statement, has_words(words, "concurrently") ? End::left_out : End::locks_everything,
                        beyond_scratch);
        }
        if (starts_with_any(words, {" savepoint ", " release ", " rollback ", " set transaction "})) {
            return run_unguarded(statement, words);
        }
        const std::string insert = plain_insert_of(words);
        const bool is_listed =
            statement.kind != SqlStatement::Kind::setting && (insert.empty() || insert != last_insert_);
        if (is_listed && !std::exchange(is_watching_, true)) {
            watch_.start(connection_);
        }
        last_insert_.clear();
        run_once(connection_, {"SAVEPOINT holdfast_check"});
        try {
            worker_.run(statement);
        } catch (const Error& error) {
            if (connection_.status() == TransactionStatus::disconnected) {
                throw;
            }
            return recover(statement, words, error);
        }
        if (is_listed) {
            std::optional<Effects> effects = watch_.effects(connection_, words);
            if (!effects) {
                take_back();
                watch_.start(connection_);
                return note(statement, End::left_out, beyond_scratch);
            }
            note(statement, End::ran, {}, std::move(*effects));
        }
        last_insert_ = insert;
        run_once(connection_, {"RELEASE holdfast_check"});
        return true;
    }

    /// These would undo a savepoint around them, or cannot run under one.
    bool run_unguarded(const SqlStatement& statement, std::string_view words) {
        try {
            worker_.run(statement);
        } catch (const DatabaseError& error) {
            note(statement, End::failed, error.facts().server_message);
            return false;
        }
        if (words.starts_with(" rollback ")) {
            watch_.forget_undone(connection_);
        }
        return true;
    }

    bool recover(const SqlStatement& statement, std::string_view words, const Error& error) {
        take_back();
        const std::string& state = error.facts().sqlstate;
        const std::string cause = state.empty() ? error.what() : error.facts().server_message;
        const bool read_rows = is_watching_ && watch_.has_read_rows(connection_);
        watch_.start(connection_);
        if (is_loose_ && state == "25001" && is_upkeep(statement, words)) {
            return run_bare(statement, words);
        }
        if (is_loose_ && (state == "25001" || state == "2D000")) {
            return note(statement, End::left_out, "it commits by itself, and so could not be taken back");
        }
        if (read_rows && (state.starts_with("22") || state.starts_with("23") || state.starts_with("P0"))) {
            return note(statement, End::left_out, "it needs rows, and the scratch database has none: " + cause);
        }
        const bool names_outsider = (state == "42704" || state == "22023") && cause.starts_with("role ");
        if (cause.starts_with("user mapping not found") || (names_outsider && may_lack_roles())) {
            return note(statement, End::left_out, cause);
        }
        return note(statement, End::failed, cause);
    }

    bool run_bare(const SqlStatement& statement, std::string_view words) {
        run_once(connection_, {"ROLLBACK"});
        bool goes_on = true;
        try {
            note(statement, End::ran, {}, watch_.effects_of_bare(connection_, words, [&] { worker_.run(statement); }));
        } catch (const DatabaseError& error) {
            goes_on = note(statement, End::failed,
                           error.facts().sqlstate.empty() ? error.what() : error.facts().server_message);
        }
        run_once(connection_, {"BEGIN"});
        return goes_on;
    }

    void take_back() {
        run_once(connection_, {"ROLLBACK TO holdfast_check"});
        run_once(connection_, {"RELEASE holdfast_check"});
    }

    bool may_lack_roles() const {
        return !request_.options.scratch_url.empty() ||
               std::ranges::count(results_, End::left_out, &Rehearsed::end) > 0;
    }

    /// Returns whether the rehearsal goes on.
    bool note(const SqlStatement& statement, End end, std::string cause, Effects effects = {}) {
        const std::string_view passed =
            std::string_view{script_.file->text}.substr(offset_, statement.offset - offset_);
        line_ += static_cast<std::size_t>(std::ranges::count(passed, '\n'));
        offset_ = statement.offset;
        results_.push_back({&script_, &statement, line_, end, std::move(cause), std::move(effects)});
        return end != End::failed || statement.accepted;
    }

    const Script& script_;
    const CheckRequest& request_;
    Watch& watch_;
    std::vector<Rehearsed>& results_;
    Connection connection_;
    Worker worker_;
    bool is_loose_ = false;  // `up` would run the current statement in no transaction
    bool is_watching_ = false;
    std::string last_insert_;
    std::size_t offset_ = 0;
    std::size_t line_ = 1;
};

}  // namespace

std::vector<Rehearsed> rehearse(const std::vector<Script>& scripts, const std::string& scratch_url,
                                const CheckRequest& request) {
    Settings settings = settings_of(request.real);
    // With these, the planner reads an empty table by index for a few rows, and scans it for many.
    settings.insert(settings.end(), {{"enable_bitmapscan", "off"},
                                     {"enable_indexonlyscan", "off"},
                                     {"enable_seqscan", "on"},
                                     {"random_page_cost", "3"},
                                     {"synchronous_commit", "off"}});
    Watch watch = [&] {
        Connection connection{scratch_url, unlimited_work};
        return Watch{connection};
    }();
    std::vector<Rehearsed> results;
    for (const Script& script : scripts) {
        if (script.file == nullptr) {
            results.push_back(
                {.script = &script, .end = End::left_out, .cause = "a C++ step could reach the real database"});
        } else if (!FileRehearsal{script, scratch_url, request, watch, results}.run(settings)) {
            break;
        }
    }
    return results;
}

}  // namespace holdfast::detail
