#pragma once

#include "files/migration.hpp"

#include <string>
#include <string_view>
#include <vector>

// Comments that mean something to a migration tool.
namespace holdfast::detail {

/// A comment line that is meant for dbmate or goose.
struct Mark {
    Form form = Form::plain;  ///< `plain` if it is none.
    std::string word{};       ///< In lower case, such as `up` or `statementbegin`.
    bool no_transaction = false;
};

Mark read_mark(std::string_view line);

/// The comment lines and blank lines that come before anything else.
std::vector<std::string_view> heading_of(std::string_view text);

/// `dbmate` or `goose` if one of their marks comes before any SQL, else `plain`.
Form marked_form(std::string_view text);

/// Whether the heading has sqlx's `-- no-transaction`.
bool opts_out_of_transaction(std::string_view text);

/// Whether a `--` comment is exactly how some tool divides a file. Taken for a comment, it would let both halves run.
bool divides_directions(std::string_view comment);

/// How much a comment looks like the start of a file's down half.
enum class DownLikeness {
    none,
    faint,  ///< Such as `-- Rollback`, which also heads notes.
    bare,   ///< `-- Down`, which may also describe a value beside it.
    clear,  ///< Such as `-- migrate:down;` or `-- //@UNDO`.
};

DownLikeness down_likeness(std::string_view comment);

/// Whether a line that is no `Mark` looks like dbmate's or goose's up mark.
bool looks_like_up_mark(std::string_view line);

}  // namespace holdfast::detail
