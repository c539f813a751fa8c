#include <holdfast/testing/child_process.hpp>
#include <holdfast/testing/wait.hpp>

#include "system_call.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <stdexcept>

namespace holdfast::testing {
namespace {

void redirect(int stream, const std::string& path, int mode) {
    const int file = open(path.c_str(), mode);
    require_success(file >= 0 && dup2(file, stream) >= 0, "dup2");
    close(file);
}

void flush_streams() {
    std::cout.flush();
    static_cast<void>(std::fflush(nullptr));
}

void become(Command command) {
    for (std::string& entry : command.environment) {
        putenv(entry.data());
    }
    std::vector<char*> arguments;
    arguments.reserve(command.arguments.size() + 1);
    for (std::string& argument : command.arguments) {
        arguments.push_back(argument.data());
    }
    arguments.push_back(nullptr);
    require_success(execvp(arguments.front(), arguments.data()) == 0, arguments.front());
}

}  // namespace

ChildProcess::ChildProcess(const std::function<void()>& work) {
    start("", work);
}

ChildProcess::ChildProcess(const Command& command) {
    start(command.input, [&] { become(command); });
}

ChildProcess::~ChildProcess() {
    signal(SIGKILL);
    reap(0);
}

void ChildProcess::start(const std::string& input, const std::function<void()>& work) {
    const std::string in = streams_.write("in", input);
    const std::string out = streams_.write("out", "");
    const std::string err = streams_.write("err", "");
    flush_streams();

    // Signals wait until the child has dropped the test framework's handlers, which would report them as crashes.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pid_ = fork();
    if (pid_ == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGABRT, SIGSEGV}) {
            static_cast<void>(std::signal(number, SIG_DFL));
        }
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    require_success(pid_ >= 0, "fork");
    if (pid_ != 0) {
        return;
    }

    int exit_code = 1;
    try {
        redirect(STDIN_FILENO, in, O_RDONLY);
        redirect(STDOUT_FILENO, out, O_WRONLY | O_APPEND);
        redirect(STDERR_FILENO, err, O_WRONLY | O_APPEND);
        work();
        exit_code = 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
    } catch (...) {
        std::cerr << "An unknown exception was thrown\n";
    }
    flush_streams();
    _exit(exit_code);
}

void ChildProcess::reap(int options) {
    int status = 0;
    pid_t reaped = 0;
    while (!exit_code_ && (reaped = waitpid(pid_, &status, options)) < 0 && errno == EINTR) {
    }
    if (reaped > 0) {
        exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
}

bool ChildProcess::running() {
    reap(WNOHANG);
    return !exit_code_;
}

void ChildProcess::signal(int number) {
    if (running()) {
        kill(pid_, number);
    }
}

int ChildProcess::wait() {
    reap(0);
    return exit_code_.value();
}

std::string ChildProcess::output() const {
    return read_file(streams_.path() + "/out");
}

std::string ChildProcess::errors() const {
    return read_file(streams_.path() + "/err");
}

void ChildProcess::wait_for_output(const std::string& text) {
    wait_until("the process prints: " + text, [&] {
        const bool ended = !running();
        const std::string printed = output() + errors();
        const bool found = printed.find(text) != std::string::npos;
        if (ended && !found) {
            throw std::runtime_error{"The process ended without printing \"" + text + "\". It printed:\n" + printed};
        }
        return found;
    });
}

Finished run_command(const Command& command) {
    ChildProcess process{command};
    return {process.wait(), process.output(), process.errors()};
}

}  // namespace holdfast::testing
