#include "files/sections.hpp"

#include "files/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

/// A comment line that is meant for dbmate or goose.
struct Mark {
    Form form = Form::plain;
    std::string word{};
    bool no_transaction = false;
};

/// What a `--` line says, in lower case and with single spaces. Empty for any other line.
std::string comment_words(std::string_view line) {
    line = trimmed(line);
    if (!line.starts_with("--")) {
        return {};
    }
    std::string words;
    for (line.remove_prefix(2); !line.empty();) {
        const std::string_view word = take_until(line, blanks);
        words += word.empty() || words.empty() || words.ends_with(':') ? "" : " ";
        words += word;
    }
    return lowered(words);
}

Mark read_mark(std::string_view line) {
    const std::string words = comment_words(line);
    std::string_view rest = words;
    const std::string_view first = take_until(rest, " ");
    if (first == "+goose") {
        return {.form = Form::goose, .word = std::string{rest}, .no_transaction = rest == "no transaction"};
    }
    if (first == "migrate:up" || first == "migrate:down") {
        return {.form = Form::dbmate,
                .word = first == "migrate:up" ? "up" : "down",
                .no_transaction = rest.find("transaction:false") != std::string_view::npos};
    }
    return {};
}

/// The comment lines and blank lines that come before anything else.
std::vector<std::string_view> heading_of(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        const std::string_view line = trimmed(take_until(text, "\n"));
        if (line.starts_with("--")) {
            lines.push_back(line);
        } else if (!line.empty()) {
            break;
        }
    }
    return lines;
}

[[noreturn]] void refuse_to_revert(const Migration& migration) {
    throw MigrationError{
        fmt::format("Cannot revert {}: it has no down script. Add one, or undo it in a new migration.", migration.name),
        migration.name};
}

void check_goose_mark(const SourceFile& file, std::size_t offset, const Mark& mark) {
    if (mark.word == "envsub on") {
        file.refuse(offset, "goose's ENVSUB placeholders are not supported. Write the values into the file.");
    }
    if (!mark.no_transaction && mark.word != "statementbegin" && mark.word != "statementend" &&
        mark.word != "envsub off") {
        file.refuse(offset, fmt::format("\"+goose {}\" is not an annotation that goose has. Correct it.", mark.word));
    }
}

/// The text between marks, with the direction that it belongs to.
struct Block {
    Direction direction = Direction::up;
    std::vector<std::string_view> parts{};
    bool no_transaction = false;
};

std::vector<Block> marked_blocks(const SourceFile& file, Form form) {
    std::vector<Block> blocks;
    bool whole_file_opts_out = false;
    const std::string_view text = file.text;
    const std::size_t end_of_heading = file.offset_of(heading_of(text).back());
    std::size_t part_start = 0;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = take_until(rest, "\n");
        const Mark mark = read_mark(line);
        if (mark.form != form) {
            continue;
        }
        const std::size_t offset = file.offset_of(line);
        if (!blocks.empty()) {
            blocks.back().parts.push_back(text.substr(part_start, offset - part_start));
        } else if (offset > end_of_heading) {
            file.refuse(offset, "SQL comes before the up mark. Move the mark above it.");
        }
        part_start = file.offset_of(rest);
        if (mark.word != "up" && mark.word != "down") {
            check_goose_mark(file, offset, mark);
            whole_file_opts_out = whole_file_opts_out || mark.no_transaction;
            continue;
        }
        const Direction direction = mark.word == "up" ? Direction::up : Direction::down;
        if (direction != (blocks.size() % 2 == 0 ? Direction::up : Direction::down)) {
            file.refuse(offset, "this mark is out of turn. Write the up section first, and then its down section.");
        }
        blocks.push_back({.direction = direction, .no_transaction = mark.no_transaction});
    }
    if (blocks.empty()) {
        file.refuse(0, "it has no \"-- +goose Up\" line. Add one above the SQL.");
    }
    blocks.back().parts.push_back(text.substr(part_start));
    for (Block& block : blocks) {
        block.no_transaction = block.no_transaction || whole_file_opts_out;
    }
    return blocks;
}

Sections marked_sections(const Migration& migration, Direction direction) {
    std::vector<Block> blocks = marked_blocks(migration.up, migration.form);
    if (direction == Direction::down) {
        if (blocks.size() % 2 != 0) {
            refuse_to_revert(migration);
        }
        std::ranges::reverse(blocks);  // dbmate allows several pairs, of which the last is undone first
    }
    Sections sections{.file = &migration.up};
    for (const Block& block : blocks) {
        if (block.direction == direction) {
            sections.parts.insert(sections.parts.end(), block.parts.begin(), block.parts.end());
            sections.in_transaction = block.no_transaction ? false : sections.in_transaction;
        }
    }
    return sections;
}

void refuse_placeholders(const SourceFile& file) {
    const std::size_t start = file.text.find("${");
    if (start != std::string::npos) {
        const std::string_view from = std::string_view{file.text}.substr(start, 60);
        const std::string_view placeholder = from.substr(0, std::min(from.find_first_of("}\n"), from.size() - 1) + 1);
        file.refuse(start, fmt::format("Flyway's placeholders, such as {}, are not supported. Write the value into the "
                                       "file or, if it is none, put placeholderReplacement=false in {}.conf.",
                                       trimmed(placeholder), file.name));
    }
}

void apply_flyway_settings(Sections& sections) {
    const SourceFile& file = *sections.file;
    const SourceFile settings{.name = file.name + ".conf", .text = file.flyway_settings};
    bool has_placeholders = true;
    for (std::string_view rest = settings.text; !rest.empty();) {
        const std::string_view line = trimmed(take_until(rest, "\n"));
        std::string_view after_key = line;
        const std::string key = lowered(trimmed(take_until(after_key, "=")));
        const std::string value = lowered(trimmed(after_key));
        const bool is_boolean = value == "true" || value == "false";
        if (key == "executeintransaction" && is_boolean) {
            sections.in_transaction = value == "true";
        } else if (key == "placeholderreplacement" && is_boolean) {
            has_placeholders = value == "true";
        } else if (!line.empty() && !line.starts_with('#') && (key != "encoding" || value != "utf-8")) {
            settings.refuse(settings.offset_of(line),
                            fmt::format("\"{}\" is not supported. Keep to executeInTransaction, placeholderReplacement "
                                        "and encoding=UTF-8.",
                                        line));
        }
    }
    if (has_placeholders) {
        refuse_placeholders(file);
    }
}

}  // namespace

Form marked_form(std::string_view text) {
    for (const std::string_view line : heading_of(text)) {
        if (const Form form = read_mark(line).form; form != Form::plain) {
            return form;
        }
    }
    return Form::plain;
}

bool divides_directions(std::string_view comment) {
    const std::string words = comment_words(comment);
    return read_mark(comment).form != Form::plain || words.starts_with("+migrate ") ||
           words.find("create above / drop below") != std::string::npos;
}

Sections sections_of(const Migration& migration, Direction direction) {
    if (migration.form == Form::code) {
        if (direction == Direction::down && !migration.code.down) {
            refuse_to_revert(migration);
        }
        return {};
    }
    Sections sections;
    if (migration.form == Form::dbmate || migration.form == Form::goose) {
        sections = marked_sections(migration, direction);
    } else if (direction == Direction::up) {
        sections = {.file = &migration.up, .parts = {migration.up.text}};
    } else if (migration.down) {
        sections = {.file = &*migration.down, .parts = {migration.down->text}};
    } else {
        refuse_to_revert(migration);
    }
    for (const std::string_view line : heading_of(sections.file->text)) {
        sections.in_transaction = comment_words(line) == "no-transaction" ? false : sections.in_transaction;
    }
    if (migration.form == Form::flyway) {
        apply_flyway_settings(sections);
    }
    return sections;
}

}  // namespace holdfast::detail
