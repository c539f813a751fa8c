#include "command.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>

namespace holdfast::cli {

std::optional<std::string> Arguments::value(const std::string& name) const {
    const std::vector<std::string> all = values(name);
    return all.empty() ? std::nullopt : std::optional{all.back()};
}

std::vector<std::string> Arguments::values(const std::string& name) const {
    const auto found = given_.find(name);
    return found == given_.end() ? std::vector<std::string>{} : found->second;
}

std::optional<int> Arguments::count(const std::string& name) const {
    const std::optional<std::string> text = value(name);
    if (!text) {
        return std::nullopt;
    }
    int number = 0;
    const char* const end = text->data() + text->size();
    const std::from_chars_result parsed = std::from_chars(text->data(), end, number);
    if (parsed.ec != std::errc{} || parsed.ptr != end || number < 0) {
        throw WrongUsage{fmt::format("{} takes a whole number from 0 up, not \"{}\".", name, *text)};
    }
    return number;
}

std::string Arguments::url() const {
    const char* const from_environment = std::getenv("DATABASE_URL");  // NOLINT(concurrency-mt-unsafe): one thread
    return value("--url").value_or(from_environment != nullptr ? from_environment : "");
}

}  // namespace holdfast::cli
