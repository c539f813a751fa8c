#include <holdfast/orm/errors.hpp>
#include <holdfast/orm/statement.hpp>

#include <fmt/core.h>

namespace holdfast {

std::string quote_identifier(std::string_view name) {
    constexpr std::size_t longest = 63;
    if (name.empty() || name.find('\0') != std::string_view::npos) {
        throw UsageError{"Cannot use an SQL name that is empty or holds a NUL byte."};
    }
    if (name.size() > longest) {
        throw UsageError{fmt::format("Cannot use the name \"{}\": it has {} bytes, and PostgreSQL's limit is {}.", name,
                                     name.size(), longest)};
    }
    std::string quoted = "\"";
    for (const char letter : name) {
        quoted.append(letter == '"' ? 2 : 1, letter);
    }
    return quoted + '"';
}

}  // namespace holdfast
