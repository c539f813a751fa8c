#include "tour/stage.hpp"

#include <fmt/core.h>

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

namespace order_entry::tour {
namespace {

bool is_narrator = true;

void give_cue(int socket) {
    send(socket, "!", 1, MSG_NOSIGNAL);
}

/// False once the other side has finished.
bool await_cue(int socket) {
    char cue = 0;
    return recv(socket, &cue, 1, 0) == 1;
}

void print_speech(const std::string& speaker, const std::string& text) {
    fmt::print("   {:<18}{}\n", speaker, text);
    std::fflush(stdout);
}

}  // namespace

Clerk::Clerk(std::string name) : name_{std::move(name)} {
    if (!is_narrator) {
        return;
    }
    std::array<int, 2> ends{};
    std::fflush(stdout);
    process_ = socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0 ? fork() : -1;
    if (process_ < 0) {
        throw std::system_error{errno, std::generic_category(), "Cannot start a clerk's process"};
    }
    is_narrator = process_ != 0;
    socket_ = ends[is_narrator ? 0 : 1];
    close(ends[is_narrator ? 1 : 0]);
    if (!is_narrator && !await_cue(socket_)) {
        _exit(0);
    }
}

Clerk::~Clerk() {
    if (process_ == 0) {
        _exit(0);
    }
    if (is_narrator) {
        shutdown(socket_, SHUT_RDWR);
        waitpid(process_, nullptr, 0);
        close(socket_);
    }
}

void Clerk::turn(const std::function<std::string()>& action) const {
    if (is_narrator) {
        give_cue(socket_);
        expect(await_cue(socket_), name_ + "'s turn goes as told");
    } else if (process_ == 0) {
        try {
            print_speech(fmt::format("{} [{}]", name_, getpid()), action());
        } catch (const std::exception& error) {
            fmt::print(stderr, "{}: {}\n", name_, error.what());
            _exit(1);
        }
        give_cue(socket_);
        if (!await_cue(socket_)) {
            _exit(0);
        }
    }
}

void Clerk::kill() const {
    if (is_narrator) {
        ::kill(process_, SIGKILL);
        expect(!await_cue(socket_), name_ + "'s process ends");
        print_speech("", fmt::format("Process {} is killed with SIGKILL.", process_));
    }
}

void narrate(const std::function<std::string()>& action) {
    if (is_narrator) {
        print_speech("=>", action());
    }
}

void expect(bool holds, const std::string& outcome) {
    if (!holds) {
        throw std::logic_error{"The tour went wrong. It expected this: " + outcome + '.'};
    }
}

}  // namespace order_entry::tour
