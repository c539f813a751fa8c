#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace holdfast::cli {

enum class Exit { success = 0, failure = 1, wrong_usage = 2 };

/// The command line makes no sense. Any other exception that leaves a command is an `Exit::failure`.
class WrongUsage : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct Option {
    enum class Kind {
        flag,
        value,
        list,
        repeated,  ///< One value each time that it is given, which is taken as it is.
    };

    std::string name{};  ///< `--dir`; without dashes, a positional argument.
    std::string help{};
    Kind kind = Kind::value;
    bool required = false;
    std::vector<std::string> choices{};  ///< If there are any, the only values taken, in any letter case.
};

/// What the user gave for a command's options, by `Option::name`.
class Arguments {
public:
    explicit Arguments(std::map<std::string, std::vector<std::string>> given) : given_{std::move(given)} {}

    bool has(const std::string& name) const { return given_.contains(name); }
    std::optional<std::string> value(const std::string& name) const;
    std::vector<std::string> values(const std::string& name) const;

    /// Throws `WrongUsage` unless the value is a whole number from 0 up.
    std::optional<int> count(const std::string& name) const;

    /// `--url`, else `DATABASE_URL`, else empty, which leaves it to libpq's `PG*` variables.
    std::string url() const;

private:
    std::map<std::string, std::vector<std::string>> given_;
};

/// A command has either `run` or `subcommands`. Every command takes `--url` and `--help` without declaring them.
struct Command {
    std::string name{};
    std::string help{};
    std::vector<Option> options{};
    std::function<Exit(const Arguments&)> run{};
    std::vector<Command> subcommands{};
};

/// Runs the one of `commands` that the command line names, and prints any error.
Exit run_command_line(const std::vector<Command>& commands, int argc, const char* const* argv);

}  // namespace holdfast::cli
