#include "runner/execution.hpp"

#include "files/text.hpp"
#include "history/history.hpp"
#include "runner/worker.hpp"

#include <holdfast/orm/detail/backoff.hpp>
#include <holdfast/orm/system_transaction.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

bool gave_up_on_lock(const ErrorFacts& facts) {
    return facts.sqlstate == "55P03" || facts.sqlstate == "40P01";
}

class Execution {
public:
    Execution(const Script& script, const std::string& url, const RunnerLock& lock, const MigratorOptions& options)
        : script_{script}, url_{url}, lock_{lock}, options_{options} {}

    std::chrono::milliseconds run() {
        try {
            if (script_.file == nullptr) {
                run_code();
            } else if (script_.atomic) {
                run_atomically();
            } else {
                run_piece_by_piece();
            }
        } catch (const Error& error) {
            fail(error.facts().server_message.empty() ? error.what() : error.facts().server_message, error.facts());
        } catch (const std::exception& error) {
            fail(error.what(), {});
        }
        return elapsed();
    }

private:
    using Clock = std::chrono::steady_clock;
    using Statements = std::span<const SqlStatement>;

    enum class Left { nothing, part, all_or_nothing };

    void run_code() {
        const CodeMigration& code = script_.migration->code;
        retrying([&] {
            Pool pool{url_, {.size = 1, .timeouts = unlimited_work}};
            SystemTransaction transaction{pool};
            Connection& connection = transaction.connection();
            watch_for_disconnect(connection);
            lock_.enlist(connection);
            set_lock_timeout(connection, options_.lock_timeout);
            record_done(connection);  // now too, so that even a step that commits cannot run twice
            (goes_up() ? code.up : code.down)(transaction);
            if (pool.status().in_use == 0 || connection.status() == TransactionStatus::idle) {
                left_ = Left::all_or_nothing;
                throw UsageError{"it ended its transaction, which a step must leave to Holdfast"};
            }
            return_to_own_identity(connection);
            record_done(connection);
            committing([&] { transaction.commit(); });
        });
    }

    void run_atomically() {
        retrying([&] {
            Connection connection{url_, unlimited_work};
            lock_.enlist(connection);
            Worker worker{connection, options_.lock_timeout};
            run_once(connection, {std::string{script_.begin}});
            run_each(worker, script_.statements);
            return_to_own_identity(connection);
            record_done(connection);
            committing([&] { run_once(connection, {"COMMIT"}); });
        });
    }

    void run_piece_by_piece() {
        Connection connection{url_, unlimited_work};
        lock_.enlist(connection);
        Worker worker{connection, options_.lock_timeout};
        record_begun();
        try {
            for (Statements rest = script_.statements; !rest.empty();) {
                const Statements piece = first_piece(rest);
                rest = rest.subspan(piece.size());
                if (worker.fails_cleanly(piece.front())) {
                    retrying([&] { run_each(worker, piece); });
                } else {
                    left_ = Left::part;
                    run_each(worker, piece);
                }
                left_ = piece.front().kind == SqlStatement::Kind::setting ? left_ : Left::part;
            }
        } catch (const Error&) {
            left_ = connection.status() == TransactionStatus::disconnected ? Left::part : left_;
            if (left_ == Left::nothing) {
                record_not_begun();
            }
            throw;
        }
        record_done(lock_.control());
    }

    void run_each(Worker& worker, Statements statements) {
        try {
            for (const SqlStatement& statement : statements) {
                current_ = &statement;
                worker.run(statement);
            }
        } catch (const Error&) {
            worker.roll_back();
            throw;
        }
        current_ = nullptr;
    }

    /// `work` must have let go of its locks by the time it throws, or the application would wait through the pause.
    void retrying(const std::function<void()>& work) {
        std::optional<Clock::time_point> deadline;
        for (int attempt = 0;; attempt = std::min(attempt + 1, 10)) {
            try {
                work();
                return;
            } catch (const Error& error) {
                deadline = deadline.value_or(Clock::now() + options_.retry_for);
                if (!gave_up_on_lock(error.facts()) || Clock::now() >= *deadline) {
                    throw;
                }
            }
            if (attempt == 0) {
                notify(options_, fmt::format("{} gave up waiting for a lock, and will keep trying.", place(line(0))));
            }
            current_ = nullptr;
            back_off(attempt + 7, std::chrono::seconds{2});
        }
    }

    void committing(const std::function<void()>& commit) {
        try {
            commit();
        } catch (const Error& error) {
            if (error.stored() == Stored::unknown || error.facts().sqlstate.starts_with("08")) {
                left_ = Left::all_or_nothing;
            }
            throw;
        }
    }

    HistoryTable history() const { return HistoryTable{options_.history}; }

    void record_begun() const {
        if (goes_up()) {
            history().record(lock_.control(), *script_.migration, Progress::applying);
        } else {
            history().record_progress(lock_.control(), script_.migration->id, Progress::reverting);
        }
    }

    void record_not_begun() const {
        if (goes_up()) {
            history().forget(lock_.control(), script_.migration->id);
        } else {
            history().record_progress(lock_.control(), script_.migration->id, Progress::applied);
        }
    }

    void record_done(Connection& connection) const {
        if (goes_up()) {
            history().record(connection, *script_.migration, Progress::applied, elapsed());
        } else {
            history().forget(connection, script_.migration->id);
        }
    }

    [[noreturn]] void fail(std::string_view cause, ErrorFacts facts) const {
        const std::size_t failed_line = line(facts.position);
        const std::string message = fmt::format(
            "Cannot {} {}: {}{}.\n{}{}", goes_up() ? "apply" : "revert", place(failed_line),
            cause.substr(0, cause.find_last_not_of(".\n") + 1),
            facts.sqlstate.empty() ? "" : fmt::format(" (SQLSTATE {})", facts.sqlstate), advice(facts), what_is_left());
        facts.stored = left_ == Left::nothing ? Stored::no : Stored::unknown;
        facts.transient = false;
        throw MigrationError{message, script_.name(), failed_line, std::move(facts)};
    }

    std::string_view advice(const ErrorFacts& facts) const {
        if (gave_up_on_lock(facts)) {
            return "Another transaction holds a lock that it needs; pg_stat_activity shows those that are open. ";
        }
        if (script_.file == nullptr || !script_.atomic || (facts.sqlstate != "25001" && facts.sqlstate != "2D000")) {
            return "";
        }
        switch (script_.migration->form) {
            case Form::dbmate:
                return "To run it outside a transaction, give it a section of its own, with transaction:false after "
                       "the mark. ";
            case Form::goose:
                return "To run it outside a transaction, add the line \"-- +goose NO TRANSACTION\". ";
            default:
                return "To run it outside a transaction, start the file with the line \"-- no-transaction\". ";
        }
    }

    std::string what_is_left() const {
        switch (left_) {
            case Left::nothing:
                return "Nothing of it was kept. Remove the cause and run it again.";
            case Left::all_or_nothing:
                return "It may have been committed all the same; `holdfast migrate status` tells.";
            default:
                return fmt::format(
                    "It ran outside a transaction, and is partly {}: what came before stays{}. Undo that and run "
                    "`holdfast migrate repair`, or finish it by hand and run `holdfast migrate repair --finished`.",
                    goes_up() ? "applied" : "reverted",
                    current_ != nullptr && current_->kind == SqlStatement::Kind::concurrent
                        ? ", and this statement may have left an invalid index"
                        : "");
        }
    }

    /// The line of the current statement's character at `position`, counted from 1, or else of its start.
    std::size_t line(int position) const {
        if (current_ == nullptr) {
            return 0;
        }
        const auto characters_before = static_cast<std::size_t>(std::max(position, 1) - 1);
        return script_.file->line_at(current_->offset + utf8_length(current_->text, characters_before));
    }

    std::string place(std::size_t at_line) const {
        return at_line == 0 ? script_.name() : fmt::format("{}, line {}", script_.name(), at_line);
    }

    bool goes_up() const { return script_.direction == Direction::up; }

    std::chrono::milliseconds elapsed() const {
        return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start_);
    }

    const Script& script_;
    const std::string& url_;
    const RunnerLock& lock_;
    const MigratorOptions& options_;
    Clock::time_point start_ = Clock::now();
    const SqlStatement* current_ = nullptr;
    Left left_ = Left::nothing;
};

}  // namespace

std::chrono::milliseconds execute_script(const Script& script, const std::string& url, const RunnerLock& lock,
                                         const MigratorOptions& options) {
    return Execution{script, url, lock, options}.run();
}

}  // namespace holdfast::detail
