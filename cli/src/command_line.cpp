// The only file that includes CLI11, which is slow to compile.
#include "command.hpp"
#include "output.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

namespace holdfast::cli {
namespace {

void declare_option(CLI::App& app, const Option& option) {
    if (option.kind == Option::Kind::flag) {
        app.add_flag(option.name)->description(option.help)->disable_flag_override();
        return;
    }
    CLI::Option* const declared = app.add_option(option.name)->description(option.help)->required(option.required);
    declared->type_name("TEXT");
    if (option.kind == Option::Kind::list) {
        declared->expected(1, -1)->allow_extra_args()->take_all();
    }
    if (option.kind == Option::Kind::repeated) {
        declared->take_all();
    }
    if (!option.choices.empty()) {
        declared->transform(CLI::IsMember(option.choices, CLI::ignore_case));
    }
}

void declare_command(CLI::App& app, const Command& command) {
    for (const Option& option : command.options) {
        declare_option(app, option);
    }
    declare_option(app, {.name = "--url", .help = "The database; else DATABASE_URL, else libpq's PG* variables"});
    if (!command.run) {
        app.require_subcommand(0, 1);  // with a minimum of 1, a mistyped name would be reported as a missing one
    }
    for (const Command& subcommand : command.subcommands) {
        declare_command(*app.add_subcommand(subcommand.name, subcommand.help), subcommand);
    }
}

Exit run_chosen(const CLI::App& app, const Command& command, std::map<std::string, std::vector<std::string>> given) {
    for (const CLI::Option* const option : app.get_options()) {
        if (option->count() > 0) {
            given[option->get_name()] = option->reduced_results();
        }
    }
    if (command.run) {
        return command.run(Arguments{std::move(given)});
    }
    for (const Command& subcommand : command.subcommands) {
        if (app.got_subcommand(subcommand.name)) {
            return run_chosen(*app.get_subcommand(subcommand.name), subcommand, std::move(given));
        }
    }
    std::cerr << app.help(app.get_parent() != nullptr ? app.get_parent()->get_name() : "");
    return Exit::wrong_usage;
}

/// A stray argument may be a URL or a connection string that lacks its `--url`, and those can hold a password.
std::string describe_strays(const CLI::App& app) {
    std::string message = "Not understood:";
    for (const std::string& stray : app.remaining(true)) {
        const std::size_t secret = stray.find_first_of(":=");
        message += ' ' + (secret == std::string::npos ? stray : stray.substr(0, secret + 1) + "...");
    }
    return message;
}

Exit report_wrong_usage(const std::string& message) {
    print_error(message + "\nRun with --help to see the usage.");
    return Exit::wrong_usage;
}

}  // namespace

Exit run_command_line(const std::vector<Command>& commands, int argc, const char* const* argv) {
    const Command root{.name = "holdfast", .help = "Looks after a Holdfast database", .subcommands = commands};
    CLI::App app{root.help, root.name};
    try {
        app.set_version_flag("--version", "holdfast " HOLDFAST_VERSION);
        declare_command(app, root);
        app.parse(argc, argv);
        const Exit exit = run_chosen(app, root, {});
        if (!std::cout.flush()) {
            throw std::runtime_error{"Cannot write to standard output."};
        }
        return exit;
    } catch (const CLI::Success& request) {
        app.exit(request);
        return Exit::success;
    } catch (const CLI::ExtrasError&) {
        return report_wrong_usage(describe_strays(app));
    } catch (const CLI::ParseError& error) {
        return report_wrong_usage(error.what());
    } catch (const WrongUsage& error) {
        return report_wrong_usage(error.what());
    } catch (const std::exception& error) {
        print_error(error.what());
        return Exit::failure;
    }
}

}  // namespace holdfast::cli
