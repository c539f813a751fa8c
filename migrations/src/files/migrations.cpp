#include <holdfast/migrations/migrations.hpp>

#include "files/encodings.hpp"
#include "files/file_names.hpp"
#include "files/flyway.hpp"
#include "files/ids.hpp"
#include "files/marks.hpp"
#include "files/migration.hpp"
#include "files/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <map>
#include <system_error>

namespace holdfast {
namespace detail {
namespace {

using Entries = std::vector<std::shared_ptr<const Migration>>;

// PostgreSQL takes no longer statement, and its scanner counts in 32 bits.
constexpr std::uintmax_t largest_file = std::uintmax_t{1000} * 1000 * 1000;

/// Turns files into migrations, and gathers everything that is wrong with them.
class FileCollector {
public:
    void add(const std::string& name, const std::function<std::string()>& read,
             const std::function<bool(const std::string&)>& exists) {
        const FileName meaning = read_file_name(name);
        if (meaning.role == FileName::Role::unrelated || (!meaning.copy_of.empty() && exists(meaning.copy_of))) {
            return;
        }
        if (meaning.role == FileName::Role::refused) {
            report(name, meaning.refusal);
            return;
        }
        SourceFile file{.name = name, .text = read()};
        normalise_saved_text(file.text);
        if (meaning.role == FileName::Role::flyway_settings) {
            settings_[name.substr(0, name.size() - flyway_settings_suffix.size())] = std::move(file.text);
        } else {
            place(meaning, std::move(file));
        }
    }

    Entries finish(std::string_view attempt) && {
        Entries entries;
        for (auto& [id, migration] : migrations_) {
            complete(migration);
            entries.push_back(std::make_shared<const Migration>(std::move(migration)));
        }
        for (const auto& [name, text] : settings_) {
            report(name + std::string{flyway_settings_suffix}, "it belongs to no Flyway file. Rename or remove it.");
        }
        check_dbmate_order(entries);
        std::ranges::sort(problems_);
        refuse_if_any(attempt, problems_);
        return entries;
    }

private:
    void report(std::string_view name, std::string_view problem) {
        problems_.push_back(fmt::format("{}: {}", name, problem));
    }

    /// Leaves the text in UTF-8, whichever encoding the file or its settings declare.
    void decode(SourceFile& file) {
        const auto good_bytes = [&] {
            return std::min(utf8_length(file.text, file.text.size()), file.text.find('\0'));
        };
        std::size_t good = good_bytes();
        file.encoding = flyway_settings_of(file).encoding;
        if (file.encoding.empty() && good != file.text.size()) {
            file.encoding = client_encoding_in(file.text);
        }
        if (!file.encoding.empty()) {
            std::optional<std::string> converted = to_utf8(file.text, file.encoding);
            if (!converted) {
                report(file.name,
                       fmt::format("it cannot be read as {}, which it declares. Save the file as UTF-8, without "
                                   "its client_encoding or encoding setting.",
                                   file.encoding));
                return;
            }
            file.text = std::move(*converted);
            good = good_bytes();
        }
        if (good != file.text.size()) {
            report(file.name, fmt::format("line {} is not UTF-8 text. Save the file as UTF-8.", file.line_at(good)));
        }
        if (utf8_length(file.name, file.name.size()) != file.name.size()) {
            report(file.name, "the name is not UTF-8. Rename the file.");
        }
    }

    void place(const FileName& meaning, SourceFile file) {
        Migration& migration = migrations_[meaning.id];
        migration.id = meaning.id;
        const bool is_down = meaning.role == FileName::Role::down;
        SourceFile& slot = !is_down ? migration.up : migration.down ? *migration.down : migration.down.emplace();
        if (!slot.name.empty()) {
            report(std::max(file.name, slot.name),
                   fmt::format("a duplicate of {}, which has the same {}. Rename the one that is not applied yet.",
                               std::min(file.name, slot.name), is_repeatable(meaning.id) ? "description" : "version"));
            return;
        }
        if (!is_down || migration.up.name.empty()) {
            migration.form = meaning.form;
        }
        slot = std::move(file);
    }

    void complete(Migration& migration) {
        // golang-migrate lets either direction be absent.
        migration.name = migration.up.name.empty() ? migration.down.value().name : migration.up.name;
        for (SourceFile* const file : {&migration.up, migration.down ? &*migration.down : nullptr}) {
            if (file != nullptr) {
                if (migration.form == Form::flyway) {
                    attach_settings(*file);
                }
                decode(*file);
            }
        }
        migration.checksum = checksum_of(migration.up.text);
        if (migration.form == Form::plain) {
            migration.form = marked_form(migration.up.text);
        }
        if (migration.form == Form::flyway) {
            if (migration.up.name.empty()) {
                report(migration.name, "there is no V file for it to undo. Add that, or remove this one.");
            }
        } else if (migration.form != Form::dbmate && has_broken_number(migration.name)) {
            report(migration.name, "the version is not understood. Write it as one number, followed by _.");
        }
        if (migration.down && (migration.form == Form::dbmate || migration.form == Form::goose)) {
            report(
                migration.down->name,
                fmt::format("a duplicate of {}, which holds both directions. Remove or rename one.", migration.name));
        }
    }

    void attach_settings(SourceFile& file) {
        if (auto found = settings_.extract(file.name)) {
            file.flyway_settings = std::move(found.mapped());
        }
    }

    void check_dbmate_order(const Entries& entries) {
        const Migration* previous = nullptr;
        for (const auto& migration : entries) {
            if (migration->form != Form::dbmate) {
                continue;
            }
            if (previous != nullptr && migration->name < previous->name) {
                report(migration->name, fmt::format("dbmate runs it before {}, though its number is higher. Pad the "
                                                    "numbers with zeros to one width.",
                                                    previous->name));
            }
            previous = migration.get();
        }
    }

    std::map<std::string, Migration, IdOrder> migrations_;
    std::map<std::string, std::string> settings_;
    std::vector<std::string> problems_;
};

std::string read_whole_file(const std::filesystem::path& path) {
    const std::uintmax_t size = std::filesystem::file_size(path);
    if (size > largest_file) {
        throw MigrationError{
            fmt::format("Cannot read {}: it is over 1 GB. Split it, or load it with psql and record it "
                        "with a baseline.",
                        path.string()),
            path.filename().string()};
    }
    std::string bytes(size, '\0');
    if (!std::ifstream{path, std::ios::binary}.read(bytes.data(), static_cast<std::streamsize>(size))) {
        throw std::filesystem::filesystem_error{"read", path, std::error_code{errno, std::generic_category()}};
    }
    return bytes;
}

}  // namespace
}  // namespace detail

Migrations Migrations::from_folder(const std::filesystem::path& folder) {
    namespace fs = std::filesystem;
    detail::FileCollector collector;
    try {
        for (fs::recursive_directory_iterator entry{folder, fs::directory_options::follow_directory_symlink};
             entry != fs::recursive_directory_iterator{}; ++entry) {
            const fs::path& path = entry->path();
            if (!entry->is_directory()) {
                collector.add(
                    path.lexically_relative(folder).generic_string(), [&] { return detail::read_whole_file(path); },
                    [&](const std::string& other) { return fs::exists(folder / other); });
            } else if (path.filename().string().starts_with('.')) {
                entry.disable_recursion_pending();
            }
        }
    } catch (const fs::filesystem_error& error) {
        throw MigrationError{fmt::format("Cannot read the migrations in {}: {}. Check the path and its permissions.",
                                         (error.path1().empty() ? folder : error.path1()).string(),
                                         error.code().message())};
    }
    return from_entries(std::move(collector).finish("use the migrations in " + folder.string()));
}

Migrations Migrations::from_files(std::span<const MigrationFile> files) {
    detail::FileCollector collector;
    for (const MigrationFile& file : files) {
        collector.add(
            std::string{file.name}, [&] { return std::string{file.bytes}; },
            [&](const std::string& other) {
                return std::ranges::find(files, other, &MigrationFile::name) != files.end();
            });
    }
    return from_entries(std::move(collector).finish("use these migrations"));
}

Migrations Migrations::from_entries(detail::Entries entries) {
    Migrations migrations;
    migrations.entries_ = std::move(entries);
    return migrations;
}

Migrations& Migrations::add(CodeMigration step) {
    const std::optional<std::string> id = detail::version_id(step.version);
    if (!id || step.name.empty() || !step.up) {
        throw UsageError{
            fmt::format("Cannot add the C++ step \"{}\" as version \"{}\". Give it a name, an up function "
                        "and a version made of numbers, such as 7 or 2.1.",
                        step.name, step.version)};
    }
    if (const detail::Migration* const taken = detail::find_migration(*this, *id)) {
        throw UsageError{fmt::format("Cannot add the C++ step \"{}\": {} has version {} too. Choose another version.",
                                     step.name, taken->name, *id)};
    }
    detail::Migration migration{.id = *id, .name = step.name, .form = detail::Form::code};
    migration.code = std::move(step);
    entries_.insert(std::ranges::lower_bound(entries_, *id, detail::IdOrder{}, &detail::Migration::id),
                    std::make_shared<const detail::Migration>(std::move(migration)));
    return *this;
}

}  // namespace holdfast
