#include "files/migration.hpp"

#include "files/ids.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast {

MigrationError::MigrationError(const std::string& message, const std::string& file, std::size_t line, ErrorFacts facts)
    : Error{message, std::move(facts)}, file_{std::make_shared<const std::string>(file)}, line_{line} {}

namespace detail {

std::size_t SourceFile::line_at(std::size_t offset) const {
    return 1 + static_cast<std::size_t>(std::ranges::count(std::string_view{text}.substr(0, offset), '\n'));
}

void SourceFile::refuse(std::size_t offset, std::string_view cause_and_remedy) const {
    const std::size_t line = line_at(offset);
    throw MigrationError{fmt::format("Cannot use {}, line {}: {}", name, line, cause_and_remedy), name, line};
}

const Migration* find_migration(const Migrations& migrations, std::string_view id) {
    const auto& entries = migrations.entries();
    const auto found = std::ranges::lower_bound(entries, id, IdOrder{}, &Migration::id);
    return found != entries.end() && (*found)->id == id ? found->get() : nullptr;
}

void refuse_if_any(std::string_view attempt, const std::vector<std::string>& problems) {
    if (problems.empty()) {
        return;
    }
    std::string message = fmt::format("Cannot {}:", attempt);
    for (const std::string& problem : problems) {
        message += '\n' + problem;
    }
    throw MigrationError{message};
}

}  // namespace detail
}  // namespace holdfast
