#include "files/file_names.hpp"

#include "files/ids.hpp"
#include "files/text.hpp"

#include <algorithm>
#include <array>

namespace holdfast::detail {
namespace {

using Role = FileName::Role;

FileName refused_name(std::string cause_and_remedy) {
    return {.role = Role::refused, .refusal = std::move(cause_and_remedy)};
}

FileName not_understood() {
    return refused_name(
        "the name is not understood. Name it like 1_name.sql, 1_name.up.sql, V1__name.sql or R__name.sql, or move it "
        "out of the folder.");
}

std::string_view leading_digits(std::string_view name) {
    return name.substr(0, name.find_first_not_of("0123456789"));
}

bool is_code(std::string_view extension) {
    constexpr std::array<std::string_view, 11> extensions{"go", "java", "class", "kt",  "groovy", "scala",
                                                          "sh", "bash", "py",    "ps1", "bat"};
    return std::ranges::find(extensions, extension) != extensions.end();
}

bool is_flyway_callback(std::string_view stem) {
    const auto starts_event = [stem](std::string_view word) {
        return stem.starts_with(word) && stem.size() > word.size() && stem[word.size()] >= 'A' &&
               stem[word.size()] <= 'Z';
    };
    return starts_event("before") || starts_event("after") || stem.starts_with("createSchema");
}

FileName read_flyway_name(std::string_view stem) {
    if (stem.starts_with("R__")) {
        return {.role = Role::up, .id = repeatable_id(stem.substr(3)), .form = Form::flyway};
    }
    if (is_flyway_callback(stem)) {
        return refused_name("Flyway's callbacks are not supported. Make it a migration, or move it out of the folder.");
    }
    const std::string_view prefixed = stem.substr(0, stem.find("__"));
    const std::optional<std::string> id = prefixed.empty() ? std::nullopt : version_id(prefixed.substr(1));
    if (id && stem.starts_with('B')) {
        return refused_name(
            "Flyway's baseline (B) files are not supported. Remove it, or let it replace the V files that it stands "
            "for.");
    }
    if (id && (stem.starts_with('V') || stem.starts_with('U'))) {
        return {.role = stem.starts_with('V') ? Role::up : Role::down, .id = *id, .form = Form::flyway};
    }
    return {};
}

/// Whether it is what an editor, a merge or a person adds to the name of a file that is not meant to run.
bool sets_aside(std::string_view extension) {
    constexpr std::array<std::string_view, 12> extensions{"bak", "backup", "disabled", "off", "old", "orig",
                                                          "rej", "save",   "skip",     "swp", "tmp", "txt"};
    return std::ranges::find(extensions, extension) != extensions.end();
}

/// For golang-migrate the last `.up.` or `.down.` gives the direction, and any extension may follow.
FileName read_numbered_name(std::string_view name, const std::string& id) {
    const std::string lower = lowered(name);
    const std::size_t up = lower.rfind(".up.") + 1;
    const std::size_t down = lower.rfind(".down.") + 1;
    if (up == 0 && down == 0) {
        return {.role = Role::up, .id = id};
    }
    FileName read{.role = up > down ? Role::up : Role::down, .id = id, .form = Form::paired};
    const std::size_t extension = lower.find('.', std::max(up, down)) + 1;
    const std::size_t last_dot = lower.rfind('.');
    if (name.ends_with('~') || last_dot >= extension) {
        if (name.ends_with('~') || sets_aside(std::string_view{lower}.substr(last_dot + 1))) {
            read = refused_name(
                "the name is not understood: golang-migrate would run it, and sqlx would not. End the name in .sql, "
                "or move it out of the folder.");
        }
        read.copy_of = name.substr(0, name.ends_with('~') ? name.size() - 1 : last_dot);
    }
    return read;
}

}  // namespace

FileName read_file_name(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    const std::size_t dot = name.rfind('.');
    if (dot == std::string_view::npos || name.starts_with("._") || name.starts_with(".#") ||
        name.ends_with("_test.go")) {
        return {};
    }
    const std::string extension = lowered(trimmed(name.substr(dot + 1)));
    const std::string lower_name = lowered(name);
    if (lower_name.ends_with(".sql.conf")) {
        return {.role = Role::flyway_settings};
    }
    const std::optional<std::string> number = version_id(leading_digits(name));
    FileName read = number ? read_numbered_name(name, *number) : read_flyway_name(name.substr(0, dot));
    if (read.role == Role::unrelated) {
        return extension == "sql" ? not_understood() : read;
    }
    if (is_code(extension)) {
        return refused_name("steps in Go, Java or a script are not supported. Write it in SQL, or as a C++ step.");
    }
    if (number && read.role == Role::refused) {
        return name.size() == path.size() ? read : FileName{};
    }
    if (lower_name.ends_with(".sql.txt")) {
        return not_understood();
    }
    if (extension != "sql" && read.form != Form::paired) {
        return {};
    }
    if (read.role != Role::refused && read.form != Form::flyway && name.size() != path.size()) {
        return refused_name("only Flyway's files are read in subfolders. Move it up, or out of the folder.");
    }
    return read;
}

bool has_broken_number(std::string_view name) {
    name.remove_prefix(leading_digits(name).size());
    return name.size() > 1 && (name[0] == '.' || name[0] == '-') && is_digit(name[1]);
}

}  // namespace holdfast::detail
