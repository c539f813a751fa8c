#pragma once

#include <boost/endian/conversion.hpp>

#include <cstddef>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace holdfast::testing {

/// One message of PostgreSQL's protocol. The views last until the next is parsed.
struct ClientMessage {
    std::string_view bytes{};
    std::optional<std::string_view> sql{};  ///< The statement that it makes the server run.
    bool asks_for_answer = false;
    bool goodbye = false;
};

/// Finds the messages in what one client sends, and remembers its prepared statements.
class ClientMessageParser {
public:
    /// Takes the first message off `input`, unless a part of it is still to come.
    std::optional<ClientMessage> take(std::string_view& input) {
        const std::size_t type_size = started_ ? 1 : 0;  // The first message has no type.
        if (input.size() < type_size + 4) {
            return std::nullopt;
        }
        const std::size_t size =
            type_size + boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(&input[type_size]));
        if (input.size() < size) {
            return std::nullopt;
        }
        const char type = started_ ? input.front() : 'S';
        started_ = true;
        // Query, Sync, Flush, CopyDone, CopyFail and a password are answered.
        ClientMessage message{.bytes = input.substr(0, size),
                              .asks_for_answer = std::string_view{"QSHcfp"}.find(type) != std::string_view::npos,
                              .goodbye = type == 'X'};
        const char* text = input.data() + 5;
        input.remove_prefix(size);
        if (type == 'P') {  // Parse: name, SQL
            prepared_[text] = text + std::strlen(text) + 1;
        } else if (type == 'B') {  // Bind: portal, name. libpq always executes what it binds.
            message.sql = prepared_[text + std::strlen(text) + 1];
        } else if (type == 'Q') {
            message.sql = text;
        }
        return message;
    }

private:
    bool started_ = false;
    std::map<std::string, std::string> prepared_;
};

}  // namespace holdfast::testing
