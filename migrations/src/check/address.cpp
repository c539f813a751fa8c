#include "check/address.hpp"

#include <holdfast/orm/errors.hpp>

#include <libpq-fe.h>

#include <memory>

namespace holdfast::detail {

ServerAddress::ServerAddress(const std::string& url) {
    const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed{PQconninfoParse(url.c_str(), nullptr),
                                                                              PQconninfoFree};
    if (!parsed) {
        throw UsageError{"Cannot read the database URL. Write postgresql://user@host:port/database."};
    }
    for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
        if (option->val != nullptr) {
            keywords[option->keyword] = option->val;
        }
    }
}

std::string ServerAddress::str() const {
    std::string text;
    for (const auto& [keyword, value] : keywords) {
        text += keyword + "='";
        for (const char character : value) {
            text.append(character == '\'' || character == '\\' ? 1 : 0, '\\').push_back(character);
        }
        text += "' ";
    }
    return text;
}

}  // namespace holdfast::detail
