#pragma once

#include <string>
#include <string_view>

namespace holdfast::testing {

/// A blocking Unix socket. One that failed to connect or accept acts as if its peer had gone.
class Socket {
public:
    static Socket listen_at(const std::string& path);
    static Socket connect_to(const std::string& path);

    Socket(Socket&& other) noexcept;
    Socket& operator=(Socket&&) = delete;
    ~Socket();

    Socket accept() const;
    bool valid() const noexcept { return descriptor_ >= 0; }

    /// Appends what comes next to `buffer`. False at the end of the stream.
    bool receive(std::string& buffer) const;

    /// False if the peer has gone.
    bool send(std::string_view bytes) const;

    void finish_sending() const;

    /// Ends both directions and wakes blocked threads. Unlike closing, it works while a forked child holds a copy.
    void cut() const;

private:
    explicit Socket(int descriptor) : descriptor_{descriptor} {}

    int descriptor_;
};

}  // namespace holdfast::testing
