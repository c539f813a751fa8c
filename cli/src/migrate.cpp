#include "check_report.hpp"
#include "commands.hpp"
#include "output.hpp"

#include <holdfast/migrations/migrator.hpp>
#include <holdfast/orm/pool.hpp>
#include <holdfast/orm/value.hpp>
#include <holdfast/unitofwork/schema.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <csignal>

namespace holdfast::cli {
namespace {

const std::map<std::string, MigrationTool>& migration_tools() {
    static const std::map<std::string, MigrationTool> tools{{"dbmate", MigrationTool::dbmate},
                                                            {"flyway", MigrationTool::flyway},
                                                            {"golang-migrate", MigrationTool::golang_migrate},
                                                            {"goose", MigrationTool::goose},
                                                            {"sqlx", MigrationTool::sqlx}};
    return tools;
}

std::string migration_folder(const Arguments& arguments) {
    return arguments.value("--dir").value_or("migrations");
}

void print_change(const MigrationChange& change, bool dry_run) {
    using Action = MigrationChange::Action;
    struct Verb {
        const char* done;
        const char* planned;
    };
    static const std::map<Action, Verb> verbs{
        {Action::applied, {"Applied", "Would apply"}},
        {Action::reverted, {"Reverted", "Would revert"}},
        {Action::marked_applied, {"Marked as applied", "Would mark as applied"}},
        {Action::accepted_edit, {"Accepted the edit of", "Would accept the edit of"}},
        {Action::forgotten, {"Forgot", "Would forget"}}};
    const Verb& verb = verbs.at(change.action);
    const bool ran = !dry_run && (change.action == Action::applied || change.action == Action::reverted);
    print_line(fmt::format("{} {}{}", dry_run ? verb.planned : verb.done, change.name,
                           ran ? fmt::format(" in {} ms", change.duration.count()) : ""));
}

/// Flyway's variables in the environment, and over them the options.
std::map<std::string, std::string> placeholders_from(const Arguments& arguments) {
    constexpr std::string_view prefix = "FLYWAY_PLACEHOLDERS_";
    std::vector<std::string> given;
    for (char** variable = environ; *variable != nullptr; ++variable) {
        if (std::string_view{*variable}.starts_with(prefix)) {
            given.emplace_back(*variable + prefix.size());
        }
    }
    std::ranges::copy(arguments.values("--placeholder"), std::back_inserter(given));
    std::map<std::string, std::string> placeholders;
    for (const std::string& pair : given) {
        const std::size_t equals = pair.find('=');
        if (equals == std::string::npos) {
            throw WrongUsage{"--placeholder takes NAME=VALUE."};
        }
        std::string name = pair.substr(0, equals);
        std::ranges::transform(name, name.begin(),
                               [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
        placeholders[name] = pair.substr(equals + 1);
    }
    return placeholders;
}

Migrator migrator_for(const Arguments& arguments) {
    MigratorOptions options{.dry_run = arguments.has("--dry-run"),
                            .allow_missing = arguments.has("--allow-missing"),
                            .allow_out_of_order = arguments.has("--allow-out-of-order"),
                            .on_notice = print_error,
                            .placeholders = placeholders_from(arguments)};
    options.on_change = [dry_run = options.dry_run](const MigrationChange& change) { print_change(change, dry_run); };
    if (const std::optional<int> milliseconds = arguments.count("--lock-timeout")) {
        if (*milliseconds == 0) {
            throw WrongUsage{"--lock-timeout takes 1 or more."};
        }
        options.lock_timeout = std::chrono::milliseconds{*milliseconds};
    }
    if (const std::optional<int> seconds = arguments.count("--retry-for")) {
        options.retry_for = std::chrono::seconds{*seconds};
    }
    return {arguments.url(), Migrations::from_folder(migration_folder(arguments)), std::move(options)};
}

Exit say_if_none(const std::vector<MigrationChange>& changes, std::string_view sentence) {
    if (changes.empty()) {
        print_line(sentence);
    }
    return Exit::success;
}

Exit migrate_new(const Arguments& arguments) {
    std::string name;
    for (const std::string& word : arguments.values("name")) {
        name += word + ' ';
    }
    for (const std::filesystem::path& path : create_migration(migration_folder(arguments), name)) {
        print_line(path.string());
    }
    return Exit::success;
}

void install_own_tables(const std::string& url) {
    Pool pool{url, {.size = 1}};
    install_schema(pool);
}

Exit migrate_up(const Arguments& arguments) {
    const Migrator migrator = migrator_for(arguments);
    if (!arguments.has("--dry-run")) {  // first, because a migration's guard triggers use those tables
        install_own_tables(arguments.url());
    }
    return say_if_none(migrator.up(arguments.value("--to")), "Nothing to apply.");
}

Exit migrate_down(const Arguments& arguments) {
    return say_if_none(migrator_for(arguments).down(arguments.value("--to")), "Nothing to revert.");
}

Exit migrate_status(const Arguments& arguments) {
    using State = MigrationStatus::State;
    const std::map<State, std::string> states{{State::applied, "applied"},
                                              {State::pending, "pending"},
                                              {State::changed, "changed"},
                                              {State::missing, "missing"},
                                              {State::partly_applied, "partly applied"}};
    Table table{.columns = {"version", "name", "state", "out_of_order", "applied_at"}};
    for (const MigrationStatus& status : migrator_for(arguments).status()) {
        const Value applied_at = to_value(status.applied_at);
        table.rows.push_back({status.version.empty() ? Cell{} : Cell{status.version}, status.name,
                              states.at(status.state), status.out_of_order, applied_at ? Cell{*applied_at} : Cell{}});
    }
    print_table(table, arguments);
    return Exit::success;
}

Exit migrate_validate(const Arguments& arguments) {
    const std::vector<std::string> problems = migrator_for(arguments).validate();
    std::ranges::for_each(problems, print_error);
    if (problems.empty()) {
        print_line("The files and the history agree.");
    }
    return problems.empty() ? Exit::success : Exit::failure;
}

volatile std::sig_atomic_t was_signalled = 0;

Exit migrate_check(const Arguments& arguments) {
    // The first signal lets the check remove its scratch database. A second ends the process.
    struct sigaction once {};
    once.sa_handler = [](int /*signal*/) { was_signalled = 1; };
    once.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        sigaction(signal, &once, nullptr);
    }
    const MigrationCheck check =
        migrator_for(arguments).check({.to = arguments.value("--to"),
                                       .scratch_url = arguments.value("--scratch-url").value_or(""),
                                       .pg_dump = arguments.value("--pg-dump").value_or(""),
                                       .prepare = install_own_tables,
                                       .interrupted = [] { return was_signalled != 0; }});
    print_check(check, arguments);
    return check.passed() ? Exit::success : Exit::failure;
}

Exit migrate_baseline(const Arguments& arguments) {
    const std::optional<std::string> to = arguments.value("--to");
    const std::optional<std::string> tool = arguments.value("--from");
    if (to.has_value() == tool.has_value() || (to && arguments.has("--table"))) {
        throw WrongUsage{"baseline takes either --to VERSION, or --from TOOL with an optional --table."};
    }
    const Migrator migrator = migrator_for(arguments);
    return say_if_none(to ? migrator.baseline(*to)
                          : migrator.baseline_from(migration_tools().at(tool.value()), arguments.value("--table")),
                       "Nothing to mark as applied.");
}

Exit migrate_repair(const Arguments& arguments) {
    const Migrator migrator = migrator_for(arguments);
    const std::vector<MigrationChange> changes =
        migrator.repair({.finished = arguments.has("--finished"), .forget_missing = arguments.has("--forget-missing")});
    Exit exit = Exit::success;
    for (const MigrationStatus& status : migrator.status()) {
        if (status.state == MigrationStatus::State::missing && !arguments.has("--forget-missing")) {
            print_error(fmt::format("{} is still missing. Restore it, or add --forget-missing.", status.name));
            exit = Exit::failure;
        }
    }
    return exit == Exit::success ? say_if_none(changes, "Nothing to repair.") : exit;
}

/// Whoever runs a migration may see the data, so the server's detail is shown here, though `what()` leaves it out.
std::function<Exit(const Arguments&)> with_detail(Exit (*run)(const Arguments&)) {
    return [run](const Arguments& arguments) {
        try {
            return run(arguments);
        } catch (const MigrationError& error) {
            const std::string& detail = error.facts().detail;
            print_error(detail.empty() ? error.what() : fmt::format("{}\nDetail: {}", error.what(), detail));
            return Exit::failure;
        }
    };
}

}  // namespace

Command migrate_command() {
    const auto flag = [](std::string name, std::string help) {
        return Option{.name = std::move(name), .help = std::move(help), .kind = Option::Kind::flag};
    };
    const Option dir{"--dir", "The folder of migrations (default: migrations)"};
    const Option dry_run = flag("--dry-run", "Check and print what would be done, and change nothing");
    const Option allow_missing = flag("--allow-missing", "Pass over applied migrations whose files are gone");
    const Option allow_out_of_order =
        flag("--allow-out-of-order", "Also apply files that are older than an applied one");
    const Option lock_timeout{"--lock-timeout", "Milliseconds that a statement may wait for a lock (default: 200)"};
    const Option retry_for{"--retry-for", "Seconds for which such a statement is tried again (default: 60)"};
    const Option placeholder{"--placeholder", "NAME=VALUE for ${NAME} in Flyway's files; may be repeated",
                             Option::Kind::repeated};
    Option from{"--from", "Take over the history of this tool"};
    for (const auto& [name, tool] : migration_tools()) {
        from.choices.push_back(name);
    }
    return {
        .name = "migrate",
        .help = "Apply, revert and check migrations",
        .subcommands = {
            {"new",
             "Create an empty migration",
             {{.name = "name", .help = "What it does, in a few words", .kind = Option::Kind::list, .required = true},
              dir},
             migrate_new},
            {"check",
             "Rehearse the pending migrations, and fail if one would hold up or break a live application",
             {dir,
              placeholder,
              {"--to", "Stop after this version"},
              {"--scratch-url", "An empty database to rehearse in (default: a new one on the same server)"},
              {"--pg-dump", "The pg_dump program that copies the schema"},
              allow_out_of_order,
              allow_missing,
              json_option()},
             migrate_check},
            {"up",
             "Apply the pending migrations, and install Holdfast's own tables",
             {dir,
              placeholder,
              {"--to", "Stop after this version"},
              dry_run,
              allow_out_of_order,
              allow_missing,
              lock_timeout,
              retry_for},
             with_detail(migrate_up)},
            {"down",
             "Revert the migration that was applied last",
             {dir,
              placeholder,
              {"--to", "Revert every migration newer than this version; 0 for all"},
              dry_run,
              lock_timeout,
              retry_for},
             with_detail(migrate_down)},
            {"status", "List the migrations and their states", {dir, placeholder, json_option()}, migrate_status},
            {"validate",
             "Fail if a migration is changed, missing, partly applied, out of order or not supported",
             {dir, placeholder},
             migrate_validate},
            {"baseline",
             "Record migrations as applied without running them",
             {dir,
              placeholder,
              {"--to", "Every migration up to and including this version"},
              from,
              {"--table", "That tool's history table, if it was renamed"},
              allow_missing,
              dry_run},
             migrate_baseline},
            {"repair",
             "Accept edited files, and take partly applied migrations for undone",
             {dir, placeholder, flag("--finished", "Take partly applied migrations for finished by hand instead"),
              flag("--forget-missing", "Delete the history of migrations whose files are gone"), dry_run},
             migrate_repair},
        }};
}

}  // namespace holdfast::cli
