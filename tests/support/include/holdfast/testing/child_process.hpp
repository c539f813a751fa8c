#pragma once

#include <holdfast/testing/temporary_folder.hpp>

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace holdfast::testing {

struct Command {
    std::vector<std::string> arguments{};    ///< The first is the program, looked up in PATH.
    std::vector<std::string> environment{};  ///< `NAME=value` entries to add or replace.
    std::string input{};                     ///< Its standard input.
};

/// A process whose output is captured. It is killed by the destructor, or when the thread that started it ends.
class ChildProcess {
public:
    /// Forks and runs `work`. The exit code is 0, or 1 if it throws; doctest's checks do not count in there.
    /// Only `work`'s own objects are destroyed in the child.
    explicit ChildProcess(const std::function<void()>& work);

    explicit ChildProcess(const Command& command);

    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    pid_t pid() const noexcept { return pid_; }
    bool running();
    void signal(int number = SIGKILL);

    /// Waits for the end. Returns the exit code, or 128 plus the number of the signal that ended it.
    int wait();

    /// What it has written so far to standard output, and to standard error.
    std::string output() const;
    std::string errors() const;

    /// Returns once either stream holds `text`. Throws if the process ends first.
    void wait_for_output(const std::string& text);

private:
    void start(const std::string& input, const std::function<void()>& work);
    void reap(int options);

    TemporaryFolder streams_;
    pid_t pid_ = 0;
    std::optional<int> exit_code_;
};

struct Finished {
    int exit_code = 0;
    std::string output{};
    std::string errors{};
};

/// Runs `command` to its end.
Finished run_command(const Command& command);

}  // namespace holdfast::testing
