#include "socket.hpp"

#include "system_call.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <utility>

namespace holdfast::testing {
namespace {

template <class Call>
bool at_address(Call call, int descriptor, const std::string& path) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    return call(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

Socket Socket::listen_at(const std::string& path) {
    Socket listener{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    require_success(at_address(::bind, listener.descriptor_, path) && listen(listener.descriptor_, SOMAXCONN) == 0,
                    "listen");
    return listener;
}

Socket Socket::connect_to(const std::string& path) {
    Socket connection{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    return at_address(::connect, connection.descriptor_, path) ? std::move(connection) : Socket{-1};
}

Socket::Socket(Socket&& other) noexcept : descriptor_{std::exchange(other.descriptor_, -1)} {}

Socket::~Socket() {
    if (valid()) {
        close(descriptor_);
    }
}

Socket Socket::accept() const {
    return Socket{static_cast<int>(TEMP_FAILURE_RETRY(accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC)))};
}

bool Socket::receive(std::string& buffer) const {
    std::array<char, 65536> piece;
    const ssize_t size = TEMP_FAILURE_RETRY(recv(descriptor_, piece.data(), piece.size(), 0));
    if (size > 0) {
        buffer.append(piece.data(), static_cast<std::size_t>(size));
    }
    return size > 0;
}

bool Socket::send(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t size = TEMP_FAILURE_RETRY(::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
        if (size < 0) {
            return false;
        }
        bytes.remove_prefix(static_cast<std::size_t>(size));
    }
    return true;
}

void Socket::finish_sending() const {
    shutdown(descriptor_, SHUT_WR);
}

void Socket::cut() const {
    shutdown(descriptor_, SHUT_RDWR);
}

}  // namespace holdfast::testing
