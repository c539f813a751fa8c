#include <holdfast/migrations/migrator.hpp>
#include <holdfast/orm/detail/limits.hpp>

#include "check/check.hpp"
#include "history/history.hpp"
#include "history/standings.hpp"
#include "runner/execution.hpp"
#include "runner/placeholders.hpp"
#include "runner/runner_lock.hpp"
#include "runner/takeover.hpp"
#include "runner/worker.hpp"
#include "sql/script.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast {
namespace detail {
namespace {

using Action = MigrationChange::Action;
using Changes = std::vector<MigrationChange>;

/// A change to the history alone.
struct Amendment {
    MigrationChange change;
    std::function<void(Connection&)> write;
};

std::vector<Script> scripts_of(const std::vector<const Migration*>& plan, Direction direction) {
    std::vector<Script> scripts;
    scripts.reserve(plan.size());
    for (const Migration* const migration : plan) {
        scripts.push_back(script_of(*migration, direction));
    }
    return scripts;
}

/// One call of a `Migrator`. In a dry run it does everything but write.
class MigratorCall {
public:
    MigratorCall(const std::string& url, const Migrations& migrations, const MigratorOptions& options)
        : url_{url},
          options_{options},
          history_{options.history},
          control_{url},
          migrations_{with_placeholders(migrations, options, control_)} {}

    void take_turn() {
        if (!options_.dry_run) {
            lock_.emplace(control_, url_, options_);
        }
    }

    Connection& control() { return control_; }
    const Migrations& migrations() const { return migrations_; }
    const HistoryTable& history() const { return history_; }

    std::vector<Standing> standings() { return standings_of(migrations_, history_.read(control_)); }

    Changes run(const std::vector<const Migration*>& plan, Direction direction) {
        const std::vector<Script> scripts = scripts_of(plan, direction);
        if (lock_ && !scripts.empty()) {
            history_.install(url_);
        }
        Changes changes;
        for (const Script& script : scripts) {
            changes.push_back(
                {.action = direction == Direction::up ? Action::applied : Action::reverted,
                 .version = version_of(script.migration->id),
                 .name = script.name(),
                 .duration = lock_ ? execute_script(script, url_, *lock_, options_) : std::chrono::milliseconds{}});
            report(changes.back());
        }
        return changes;
    }

    /// Records those of `applied` that the history lacks.
    Changes baseline(const std::vector<const Migration*>& applied) {
        const History history = history_.read(control_);
        std::vector<Amendment> amendments;
        for (const Migration* const migration : applied) {
            if (!history.contains(migration->id)) {
                amendments.push_back({{Action::marked_applied, version_of(migration->id), migration->name},
                                      [this, migration](Connection& control) {
                                          history_.record(control, *migration, Progress::applied);
                                      }});
            }
        }
        return amend(amendments);
    }

    /// Makes all of the amendments, or none.
    Changes amend(const std::vector<Amendment>& amendments) {
        if (lock_ && !amendments.empty()) {
            history_.install(url_);
            run_once(control_, {"BEGIN"});
            for (const Amendment& amendment : amendments) {
                amendment.write(control_);
            }
            run_once(control_, {"COMMIT"});
        }
        Changes changes;
        for (const Amendment& amendment : amendments) {
            report(changes.emplace_back(amendment.change));
        }
        return changes;
    }

private:
    void report(const MigrationChange& change) const {
        if (options_.on_change) {
            options_.on_change(change);
        }
    }

    const std::string& url_;
    const MigratorOptions& options_;
    HistoryTable history_;
    Connection control_;
    Migrations migrations_;
    std::optional<RunnerLock> lock_;
};

std::string id_of_version(const Migrations& migrations, std::string_view version, bool zero_is_start) {
    const std::optional<std::string> id = version_id(version.substr(version.starts_with('V') ? 1 : 0));
    if (!id || (find_migration(migrations, *id) == nullptr && (!zero_is_start || *id != "0"))) {
        throw UsageError{
            fmt::format("No migration has the version \"{}\". `holdfast migrate status` lists the versions.", version)};
    }
    return *id;
}

void require_valid_indexes(Connection& control, const Migration& migration, Direction direction) {
    const Script script = script_of(migration, direction);
    for (const SqlStatement& statement : script.statements) {
        try {
            require_valid_index(control, statement);
        } catch (const DatabaseError& error) {
            script.file->refuse(statement.offset, fmt::format("{}, and build it again.", error.what()));
        }
    }
}

std::optional<Amendment> repair_of(const Standing& standing, const RepairOptions& options, MigratorCall& call) {
    using enum MigrationStatus::State;
    const auto amendment = [&](Action action, std::function<void(Connection&)> write) {
        return Amendment{{action, standing.status.version, standing.status.name}, std::move(write)};
    };
    const Migration* const migration = standing.migration;
    const auto forget = [&call, id = standing.id](Connection& connection) { call.history().forget(connection, id); };
    if (standing.is(changed)) {
        return amendment(Action::accepted_edit, [&call, migration](Connection& connection) {
            call.history().record_checksum(connection, *migration);
        });
    }
    if (standing.is(missing) && options.forget_missing) {
        return amendment(Action::forgotten, forget);
    }
    if (!standing.is(partly_applied)) {
        return std::nullopt;
    }
    const bool went_up = standing.row.value().progress == Progress::applying;
    if (options.finished && migration != nullptr) {
        require_valid_indexes(call.control(), *migration, went_up ? Direction::up : Direction::down);
    }
    if (went_up != options.finished) {
        return amendment(Action::forgotten, forget);
    }
    return amendment(Action::marked_applied, [&call, id = standing.id, migration](Connection& connection) {
        call.history().record_progress(connection, id, Progress::applied);
        if (migration != nullptr) {
            call.history().record_checksum(connection, *migration);
        }
    });
}

}  // namespace
}  // namespace detail

Migrator::Migrator(std::string url, Migrations migrations, MigratorOptions options)
    : url_{std::move(url)}, migrations_{std::move(migrations)}, options_{std::move(options)} {
    if (options_.lock_timeout.count() <= 0) {
        throw UsageError{
            "Cannot migrate with no lock timeout: waiting DDL would stall other queries. Give 1 ms or more."};
    }
    options_.lock_timeout = detail::bounded(options_.lock_timeout, detail::longest_timeout);
    options_.retry_for = detail::bounded(options_.retry_for);
}

std::vector<MigrationChange> Migrator::up(const std::optional<std::string>& to) const {
    const auto last = to ? std::optional{detail::id_of_version(migrations_, *to, false)} : std::nullopt;
    detail::MigratorCall call{url_, migrations_, options_};
    // A program that migrates at each start mostly finds nothing to do, which takes no lock and no right to write.
    if (std::ranges::all_of(call.standings(), [](const detail::Standing& standing) {
            return standing.is(MigrationStatus::State::applied);
        })) {
        return {};
    }
    call.take_turn();
    return call.run(detail::plan_up(call.standings(), last, options_), detail::Direction::up);
}

std::vector<MigrationChange> Migrator::down(const std::optional<std::string>& to) const {
    const auto kept = to ? std::optional{detail::id_of_version(migrations_, *to, true)} : std::nullopt;
    detail::MigratorCall call{url_, migrations_, options_};
    call.take_turn();
    return call.run(detail::plan_down(call.standings(), kept), detail::Direction::down);
}

std::vector<MigrationStatus> Migrator::status() const {
    std::vector<MigrationStatus> statuses;
    detail::MigratorCall call{url_, migrations_, options_};
    for (detail::Standing& standing : call.standings()) {
        statuses.push_back(std::move(standing.status));
    }
    return statuses;
}

std::vector<std::string> Migrator::validate() const {
    std::vector<std::string> problems;
    detail::MigratorCall call{url_, migrations_, options_};
    for (const detail::Standing& standing : call.standings()) {
        if (std::optional<std::string> problem = standing.problem()) {
            problems.push_back(std::move(*problem));
        }
        try {
            if (standing.is(MigrationStatus::State::pending)) {
                detail::script_of(*standing.migration, detail::Direction::up);
            }
        } catch (const MigrationError& error) {
            problems.emplace_back(error.what());
        }
    }
    return problems;
}

MigrationCheck Migrator::check(const CheckOptions& options) const {
    const auto last = options.to ? std::optional{detail::id_of_version(migrations_, *options.to, false)} : std::nullopt;
    detail::MigratorCall call{url_, migrations_, options_};
    const std::vector<detail::Script> scripts =
        detail::scripts_of(detail::plan_up(call.standings(), last, options_), detail::Direction::up);
    return scripts.empty() ? MigrationCheck{}
                           : detail::check_scripts(scripts, {url_, call.control(), options_, options});
}

std::vector<MigrationChange> Migrator::baseline(const std::string& to) const {
    const std::string last = detail::id_of_version(migrations_, to, false);
    std::vector<const detail::Migration*> applied;
    for (const auto& migration : migrations_.entries()) {
        if (!detail::IdOrder{}(last, migration->id)) {
            applied.push_back(migration.get());
        }
    }
    detail::MigratorCall call{url_, migrations_, options_};
    call.take_turn();
    return call.baseline(applied);
}

std::vector<MigrationChange> Migrator::baseline_from(MigrationTool tool,
                                                     const std::optional<std::string>& table) const {
    detail::MigratorCall call{url_, migrations_, options_};
    call.take_turn();
    return call.baseline(detail::applied_by_tool(call.control(), tool, table, call.migrations(), options_));
}

std::vector<MigrationChange> Migrator::repair(const RepairOptions& options) const {
    detail::MigratorCall call{url_, migrations_, options_};
    call.take_turn();
    std::vector<detail::Amendment> amendments;
    for (const detail::Standing& standing : call.standings()) {
        if (std::optional<detail::Amendment> amendment = detail::repair_of(standing, options, call)) {
            amendments.push_back(std::move(*amendment));
        }
    }
    return call.amend(amendments);
}

}  // namespace holdfast
