#include "files/flyway.hpp"

#include "files/encodings.hpp"
#include "files/ids.hpp"
#include "files/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace holdfast::detail {
namespace {

/// Flyway looks in strings and comments too, but never at the character after a `$` twice: `$${` starts none.
std::size_t find_placeholder(std::string_view text, std::size_t from) {
    std::size_t at = text.find('$', from);
    while (at != std::string_view::npos && text.substr(at, 2) != "${") {
        at = text.find('$', at + 2);
    }
    return at;
}

void fill_file(SourceFile& file, std::map<std::string, std::string>& values) {
    if (!flyway_settings_of(file).has_placeholders) {
        return;
    }
    values["flyway:filename"] = file.name.substr(file.name.rfind('/') + 1);
    const std::string_view text = file.text;
    std::string filled;
    std::size_t done = 0;
    for (std::size_t start = 0; (start = find_placeholder(text, done)) != std::string_view::npos;) {
        const std::size_t end = text.find('}', start);
        const auto value = end == std::string_view::npos
                               ? values.end()
                               : values.find(lowered(text.substr(start + 2, end - start - 2)));
        if (value == values.end()) {
            file.unknown_placeholder = start;
            return;
        }
        filled.append(text.substr(done, start - done)).append(value->second);
        done = end + 1;
    }
    filled.append(text.substr(done));
    file.unfilled = std::exchange(file.text, std::move(filled));
}

}  // namespace

FlywaySettings flyway_settings_of(const SourceFile& file) {
    FlywaySettings settings;
    for (std::string_view rest = file.flyway_settings; !rest.empty();) {
        const std::string_view line = trimmed(take_until(rest, "\n"));
        std::string_view after_key = line;
        const std::string key = lowered(trimmed(take_until(after_key, "=")));
        const std::string value = lowered(trimmed(after_key));
        const bool is_boolean = value == "true" || value == "false";
        if (key == "executeintransaction" && is_boolean) {
            settings.in_transaction = value == "true";
        } else if (key == "placeholderreplacement" && is_boolean) {
            settings.has_placeholders = value == "true";
        } else if (key == "encoding") {
            settings.encoding = encoding_called(value);
        } else if (!line.empty() && !line.starts_with('#') && settings.unsupported.empty()) {
            settings.unsupported = line;
        }
    }
    return settings;
}

void require_usable_flyway_file(const SourceFile& file) {
    if (const std::string_view line = flyway_settings_of(file).unsupported; !line.empty()) {
        SourceFile{.name = file.name + ".conf", .text = file.flyway_settings}.refuse(
            static_cast<std::size_t>(line.data() - file.flyway_settings.data()),
            fmt::format("\"{}\" is not supported. Keep to executeInTransaction, placeholderReplacement and encoding.",
                        line));
    }
    if (file.unknown_placeholder != std::string::npos) {
        const std::string_view from = std::string_view{file.text}.substr(file.unknown_placeholder);
        const std::size_t size = std::min(from.find_first_of("}\n"), utf8_length(from, 60) - 1) + 1;
        file.refuse(
            file.unknown_placeholder,
            fmt::format("the placeholder {} has no value. Give it one with --placeholder NAME=VALUE or "
                        "FLYWAY_PLACEHOLDERS_NAME or, if it is none, put placeholderReplacement=false in {}.conf.",
                        trimmed(from.substr(0, size)), file.name));
    }
}

bool mentions_placeholders(const Migration& migration) {
    const auto has_one = [](const SourceFile& file) {
        return find_placeholder(file.text, 0) != std::string_view::npos;
    };
    return migration.form == Form::flyway && (has_one(migration.up) || (migration.down && has_one(*migration.down)));
}

Migration fill_placeholders(Migration migration, std::map<std::string, std::string> values) {
    fill_file(migration.up, values);
    if (migration.down) {
        fill_file(*migration.down, values);
    }
    if (is_repeatable(migration.id)) {
        migration.checksum = checksum_of(migration.up.text);
    }
    return migration;
}

}  // namespace holdfast::detail
