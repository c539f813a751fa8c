#pragma once

#include "socket.hpp"

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace holdfast::testing {

/// One message of PostgreSQL's protocol. The views last until the next is read.
struct ClientMessage {
    std::string_view bytes{};
    std::optional<std::string_view> sql{};  ///< The statement that it makes the server run.
    bool asks_for_answer = false;
    bool goodbye = false;
};

/// Splits what a client sends into messages, and remembers its prepared statements.
class ClientStream {
public:
    explicit ClientStream(const Socket& client) : client_{client} {}

    /// Whether `next` can return without waiting.
    bool ready() const;

    /// Empty at the end of the stream.
    std::optional<ClientMessage> next();

private:
    std::size_t next_size() const;

    const Socket& client_;
    std::string buffer_;
    std::size_t consumed_ = 0;
    bool started_ = false;  // The first message has no type byte.
    std::map<std::string, std::string> prepared_;
};

}  // namespace holdfast::testing
