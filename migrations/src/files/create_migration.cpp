#include <holdfast/migrations/migrations.hpp>

#include "files/ids.hpp"
#include "files/migration.hpp"
#include "files/text.hpp"

#include <fmt/chrono.h>

#include <cerrno>
#include <cstdio>
#include <ctime>
#include <system_error>

namespace holdfast {
namespace detail {
namespace {

struct NewFile {
    std::string name;
    std::string text;
};

/// The words of `name`, joined by `_`.
std::string name_for_file(std::string_view name) {
    std::string joined;
    for (const char character : lowered(name)) {
        if (is_digit(character) || (character >= 'a' && character <= 'z') || (character & 0x80) != 0) {
            joined += character;
        } else if (!joined.empty() && !joined.ends_with('_')) {
            joined += '_';
        }
    }
    if (joined.empty() || utf8_length(joined, joined.size()) != joined.size()) {
        throw UsageError{"Cannot create a migration without a name. Describe it in a few words, in UTF-8."};
    }
    return joined.substr(0, joined.find_last_not_of('_') + 1);
}

/// `version` with its last number one higher, and at least as wide.
std::string incremented(std::string version) {
    std::size_t at = version.size();
    for (; at > 0 && version[at - 1] == '9'; --at) {
        version[at - 1] = '0';
    }
    if (at > 0 && is_digit(version[at - 1])) {
        ++version[at - 1];
    } else {
        version.insert(at, "1");
    }
    return version;
}

std::string next_version(const Migration* newest) {
    std::string now = fmt::format("{:%Y%m%d%H%M%S}", fmt::gmtime(std::time(nullptr)));
    if (newest == nullptr ||
        (newest->id.size() == now.size() && IdOrder{}(newest->id, now) && newest->id.find('.') == std::string::npos)) {
        return now;
    }
    std::string_view name = newest->name;
    if (newest->form == Form::flyway) {
        name.remove_prefix(name.rfind('/') + 2);  // the folder and the V
        return incremented(std::string{name.substr(0, std::min(name.find("__"), name.rfind('.')))});
    }
    return incremented(std::string{name.substr(0, name.find_first_not_of("0123456789"))});
}

std::vector<NewFile> files_like(const Migration* newest, const std::string& words) {
    const std::string version = next_version(newest);
    const std::string stem = version + '_' + words;
    switch (newest != nullptr ? newest->form : Form::paired) {
        case Form::dbmate:
            return {{stem + ".sql", "-- migrate:up\n\n\n-- migrate:down\n\n"}};
        case Form::goose:
            return {{stem + ".sql", "-- +goose Up\n\n\n-- +goose Down\n\n"}};
        case Form::flyway:
            return {{fmt::format("V{}__{}.sql", version, words), ""}};
        default:
            return {{stem + ".up.sql", ""}, {stem + ".down.sql", ""}};
    }
}

void write_new_file(const std::filesystem::path& path, const std::string& text) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "wx"), std::fclose};
    if (!file || std::fputs(text.c_str(), file.get()) == EOF || std::fflush(file.get()) != 0) {
        throw std::filesystem::filesystem_error{"write", path, std::error_code{errno, std::generic_category()}};
    }
}

}  // namespace
}  // namespace detail

std::vector<std::filesystem::path> create_migration(const std::filesystem::path& folder, std::string_view name) {
    const std::string words = detail::name_for_file(name);
    try {
        std::filesystem::create_directories(folder);
        const Migrations existing = Migrations::from_folder(folder);
        const detail::Migration* newest = nullptr;
        for (const auto& migration : existing.entries()) {
            newest = detail::is_repeatable(migration->id) ? newest : migration.get();
        }
        std::vector<std::filesystem::path> paths;
        for (const detail::NewFile& file : detail::files_like(newest, words)) {
            detail::write_new_file(paths.emplace_back(folder / file.name), file.text);
        }
        return paths;
    } catch (const std::filesystem::filesystem_error& error) {
        throw MigrationError{fmt::format("Cannot create {}: {}. Check the path and its permissions.",
                                         error.path1().string(), error.code().message())};
    }
}

}  // namespace holdfast
