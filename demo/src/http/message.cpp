#include "http/message.hpp"

#include <algorithm>
#include <charconv>

namespace order_entry::http {
namespace {

std::string trimmed(const Fields& fields, const std::string& name) {
    constexpr const char* spaces = " \t\r\n";
    const auto found = fields.find(name);
    std::string text = found == fields.end() ? "" : found->second;
    text.erase(text.find_last_not_of(spaces) + 1);
    return text.erase(0, text.find_first_not_of(spaces));
}

std::string decoded(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        unsigned char byte = 0;
        const bool escape = text.size() >= 3 && text.front() == '%' &&
                            std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
        plain += escape ? static_cast<char>(byte) : text.front() == '+' ? ' ' : text.front();
        text.remove_prefix(escape ? 3 : 1);
    }
    return plain;
}

/// Takes what stands before the first `separator` off `text`, and the separator with it.
std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
}

}  // namespace

std::string Request::header(const std::string& name) const {
    return trimmed(headers, name);
}

std::string Request::parameter(const std::string& name) const {
    return trimmed(parameters, name);
}

std::string Request::cookie(const std::string& name) const {
    const std::string cookies = "; " + header("cookie");
    const std::string start = "; " + name + '=';
    const std::size_t found = cookies.find(start);
    const std::string rest = found == std::string::npos ? "" : cookies.substr(found + start.size());
    return rest.substr(0, rest.find(';'));
}

Fields parse_form(std::string_view body) {
    Fields fields;
    while (!body.empty()) {
        std::string_view field = take_until(body, '&');
        const std::string_view name = take_until(field, '=');
        fields.emplace(decoded(name), decoded(field));
    }
    return fields;
}

std::optional<std::string> match(std::string_view pattern, std::string_view path) {
    const std::size_t hole = pattern.find("{}");
    if (hole == std::string_view::npos) {
        return pattern == path ? std::optional<std::string>{""} : std::nullopt;
    }
    if (!path.starts_with(pattern.substr(0, hole))) {
        return std::nullopt;
    }
    const std::string_view segment = path.substr(hole, path.find('/', hole) - hole);
    if (segment.empty() || path.substr(hole + segment.size()) != pattern.substr(hole + 2)) {
        return std::nullopt;
    }
    return std::string{segment};
}

}  // namespace order_entry::http
