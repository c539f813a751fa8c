#include "client_stream.hpp"

#include <arpa/inet.h>

#include <cstdint>
#include <cstring>

namespace holdfast::testing {

std::size_t ClientStream::next_size() const {
    const std::size_t type_size = started_ ? 1 : 0;
    std::uint32_t length = 0;
    if (buffer_.size() - consumed_ < type_size + sizeof length) {
        return std::string::npos;
    }
    std::memcpy(&length, &buffer_[consumed_ + type_size], sizeof length);
    return type_size + ntohl(length);
}

bool ClientStream::ready() const {
    return next_size() <= buffer_.size() - consumed_;
}

std::optional<ClientMessage> ClientStream::next() {
    while (!ready()) {
        buffer_.erase(0, consumed_);
        consumed_ = 0;
        if (!client_.receive(buffer_)) {
            return std::nullopt;
        }
    }
    ClientMessage message{.bytes = std::string_view{buffer_}.substr(consumed_, next_size())};
    consumed_ += message.bytes.size();
    if (!started_) {
        started_ = true;
        message.asks_for_answer = true;
        return message;
    }

    const char* first_text = message.bytes.data() + 5;
    const auto second_text = [&] { return first_text + std::strlen(first_text) + 1; };
    switch (message.bytes.front()) {
        case 'P':  // Parse: name, SQL
            prepared_[first_text] = second_text();
            break;
        case 'B':  // Bind: portal, name. libpq always executes what it binds.
            message.sql = prepared_[second_text()];
            break;
        case 'Q':  // Query: SQL
            message.sql = first_text;
            message.asks_for_answer = true;
            break;
        case 'S':  // Sync
        case 'H':  // Flush
        case 'c':  // CopyDone
        case 'f':  // CopyFail
        case 'p':  // a password
            message.asks_for_answer = true;
            break;
        case 'X':
            message.goodbye = true;
            break;
        default:
            break;
    }
    return message;
}

}  // namespace holdfast::testing
