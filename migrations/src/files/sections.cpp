#include "files/sections.hpp"

#include "files/flyway.hpp"
#include "files/marks.hpp"
#include "files/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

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

/// The text between two marks.
struct MarkedPart {
    std::string_view text{};
    bool is_one_statement = false;  ///< To goose, which sends it whole.
};

/// The parts from one up or down mark to the next.
struct Block {
    Direction direction = Direction::up;
    std::vector<MarkedPart> parts{};
    bool no_transaction = false;
};

std::vector<Block> marked_blocks(const SourceFile& file, Form form) {
    std::vector<Block> blocks;
    bool whole_file_opts_out = false;
    const std::string_view text = file.text;
    const std::size_t end_of_heading = file.offset_of(heading_of(text).back());
    std::size_t part_start = 0;
    bool in_statement = false;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = take_until(rest, "\n");
        const Mark mark = read_mark(line);
        const std::size_t offset = file.offset_of(line);
        if (mark.form != form) {
            if (!blocks.empty() && blocks.back().direction == Direction::down && looks_like_up_mark(line)) {
                file.refuse(offset,
                            "this looks like an up mark, but is none, so the SQL under it would not run. Correct it.");
            }
            continue;
        }
        if (!blocks.empty()) {
            blocks.back().parts.push_back({text.substr(part_start, offset - part_start), in_statement});
        } else if (offset > end_of_heading) {
            file.refuse(offset, "SQL comes before the up mark. Move the mark above it.");
        }
        part_start = file.offset_of(rest);
        in_statement = mark.word == "statementbegin";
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
    blocks.back().parts.push_back({text.substr(part_start), in_statement});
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
        if (block.direction != direction) {
            continue;
        }
        for (const MarkedPart& part : block.parts) {
            if (&part == &block.parts.front() || block.no_transaction) {
                const bool whole = migration.form == Form::dbmate || part.is_one_statement;
                sections.all.push_back(
                    {.in_transaction = !block.no_transaction, .sending = whole ? Sending::whole : Sending::one_by_one});
            }
            sections.all.back().parts.push_back(part.text);
        }
    }
    return sections;
}

Sections whole_file(const SourceFile& file) {
    return {.file = &file, .all = {Section{.parts = {file.text}}}};
}

}  // namespace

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
        sections = whole_file(migration.up);
    } else if (migration.down) {
        sections = whole_file(*migration.down);
    } else {
        refuse_to_revert(migration);
    }
    if (opts_out_of_transaction(sections.file->text)) {
        for (Section& section : sections.all) {
            section.in_transaction = false;
            section.sending = Sending::as_needed;
        }
    }
    if (migration.form == Form::flyway) {
        require_usable_flyway_file(*sections.file);
        if (const std::optional<bool> in_transaction = flyway_settings_of(*sections.file).in_transaction) {
            sections.all.front().in_transaction = in_transaction;
            sections.all.front().sending = *in_transaction ? Sending::whole : Sending::one_by_one;
        }
    }
    return sections;
}

}  // namespace holdfast::detail
