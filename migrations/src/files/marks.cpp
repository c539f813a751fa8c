#include "files/marks.hpp"

#include "files/text.hpp"

#include <algorithm>

namespace holdfast::detail {
namespace {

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

/// dbmate's options are exact words, and the last one counts.
bool turns_transaction_off(std::string_view line) {
    bool off = false;
    while (!line.empty()) {
        const std::string_view option = take_until(line, blanks);
        off = option.starts_with("transaction:") ? option == "transaction:false" : off;
    }
    return off;
}

}  // namespace

Mark read_mark(std::string_view line) {
    std::string words = comment_words(line);
    std::string_view rest = words;
    if (const std::string_view first = take_until(rest, " "); first == "migrate:up" || first == "migrate:down") {
        return {.form = Form::dbmate,
                .word = first == "migrate:up" ? "up" : "down",
                .no_transaction = turns_transaction_off(line)};
    }
    for (std::size_t at = 0; (at = words.find("--", at)) != std::string::npos;) {  // as goose does
        words.erase(at, 2);
    }
    constexpr std::string_view goose = "+goose";
    if (rest = trimmed(words); rest.starts_with(goose)) {
        rest = trimmed(rest.substr(goose.size()));
        return {.form = Form::goose, .word = std::string{rest}, .no_transaction = rest == "no transaction"};
    }
    return {};
}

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

Form marked_form(std::string_view text) {
    for (const std::string_view line : heading_of(text)) {
        if (const Form form = read_mark(line).form; form != Form::plain) {
            return form;
        }
    }
    return Form::plain;
}

bool opts_out_of_transaction(std::string_view text) {
    return text.starts_with("-- no-transaction") || std::ranges::any_of(heading_of(text), [](std::string_view line) {
               return comment_words(line) == "no-transaction";
           });
}

bool divides_directions(std::string_view comment) {
    const std::string words = comment_words(comment);
    return read_mark(comment).form != Form::plain || words.starts_with("+migrate ") ||
           words.find("create above / drop below") != std::string::npos;
}

DownLikeness down_likeness(std::string_view comment) {
    std::string words = words_in(comment.substr(0, 200));
    std::ranges::replace(words, '_', ' ');
    int down = 0;
    int undo = 0;
    int jargon = 0;
    int other = 0;
    for (std::string_view rest = words; !rest.empty();) {
        const std::string_view word = take_until(rest, " ");
        if (has_words(" down downs downgrade migratedown ", word)) {
            ++down;
        } else if (has_words(" rollback undo revert ", word)) {
            ++undo;
        } else if (has_words(
                       " migrate migration migrations goose dbmate rambler sql script section begin start transaction "
                       "notransaction true false ",
                       word)) {
            ++jargon;
        } else if (!word.empty()) {
            ++other;
        }
    }
    const std::string text =
        lowered(comment.substr(std::min(comment.find_first_not_of("-/*# \t"), comment.size()), 40));
    const bool is_directive = text.starts_with('+') || text.starts_with('@') || text.starts_with('!') ||
                              text.find(":down") != std::string::npos;
    if (down + undo == 0) {
        return DownLikeness::none;
    }
    if ((is_directive && other <= 1) || text.starts_with("migrate:") || (down > 0 && jargon > 0 && other == 0)) {
        return DownLikeness::clear;
    }
    if (other == 0) {
        return down > 0 ? DownLikeness::bare : DownLikeness::faint;
    }
    return words.starts_with(" down migration") ? DownLikeness::faint
                                                : DownLikeness::none;  // node-pg-migrate reads no further
}

bool looks_like_up_mark(std::string_view line) {
    const std::string words = words_in(comment_words(line));
    return words == " migrate up " || words == " goose up " ||
           (words.starts_with(" migrate up ") && line.find(':') != std::string_view::npos);
}

}  // namespace holdfast::detail
