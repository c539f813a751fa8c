#include "sql/scanner.hpp"

#include "files/text.hpp"

#include <fmt/core.h>
#include <pg_query.h>
#include <pg_query/pg_query.pb-c.h>

#include <algorithm>
#include <memory>
#include <new>

namespace holdfast::detail {
namespace {

constexpr std::size_t usual_window = 4096;

struct Scan {
    std::vector<std::string_view> tokens{};
    std::string error{};
    std::size_t error_at = 0;
};

/// The library's scanner knows only standard strings, so it is shown plain text in place of `\'` and `\\`.
std::string with_escapes_hidden(std::string_view text) {
    std::string shown{text};
    for (std::size_t at = 0; (at = shown.find('\\', at)) != std::string::npos; ++at) {
        if (shown[at + 1] == '\'' || shown[at + 1] == '\\') {
            shown.replace(at, 2, "x ");
        }
    }
    return shown;
}

Scan scan_all(std::string_view text, bool backslash_escapes) {
    PgQueryScanResult result =
        pg_query_scan((backslash_escapes ? with_escapes_hidden(text) : std::string{text}).c_str());
    const auto free_result = [](const PgQueryScanResult* owned) { pg_query_free_scan_result(*owned); };
    const std::unique_ptr<PgQueryScanResult, decltype(free_result)> owner{&result, free_result};
    if (result.error != nullptr) {
        const std::string_view message = result.error->message;
        const auto characters_before = static_cast<std::size_t>(std::max(result.error->cursorpos, 1) - 1);
        return {.error = std::string{message.substr(0, message.find(" at or near"))},
                .error_at = std::min(utf8_length(text, characters_before), text.size() - 1)};
    }
    const auto free_message = [](PgQuery__ScanResult* owned) { pg_query__scan_result__free_unpacked(owned, nullptr); };
    const std::unique_ptr<PgQuery__ScanResult, decltype(free_message)> message{
        pg_query__scan_result__unpack(nullptr, result.pbuf.len, reinterpret_cast<std::uint8_t*>(result.pbuf.data)),
        free_message};
    if (!message) {
        throw std::bad_alloc{};
    }
    // A token runs up to the blanks before the next: the library's own ends are wrong for U&'...' and U&"...".
    const std::span<PgQuery__ScanToken* const> found{message->tokens, message->n_tokens};
    Scan scan;
    for (std::size_t index = 0; index < found.size(); ++index) {
        const auto start = static_cast<std::size_t>(found[index]->start);
        const auto end = index + 1 < found.size() ? static_cast<std::size_t>(found[index + 1]->start) : text.size();
        scan.tokens.push_back(trimmed(text.substr(start, end - start)));
    }
    return scan;
}

/// At least `size` bytes, cut where only a quoted token or a comment can go on.
std::string_view window_of(std::string_view text, std::size_t size) {
    const std::size_t cut = text.find_first_of(" \n,;", size);
    return cut == std::string_view::npos ? text : text.substr(0, cut + 1);
}

}  // namespace

std::optional<std::string_view> Scanner::next() {
    while (taken_ == tokens_.size()) {
        unscanned_.remove_prefix(std::min(unscanned_.find_first_not_of(blanks), unscanned_.size()));
        if (unscanned_.empty()) {
            return std::nullopt;
        }
        scan_window();
    }
    return tokens_[taken_++];
}

std::string_view Scanner::after(std::string_view token) const {
    return part_.substr(static_cast<std::size_t>(token.data() - part_.data()) + token.size());
}

void Scanner::continue_at(std::string_view rest) {
    unscanned_ = rest;
    tokens_.clear();
    taken_ = 0;
}

void Scanner::scan_window() {
    taken_ = 0;
    for (std::size_t size = usual_window;; size *= 2) {
        std::string_view window = window_of(unscanned_, size);
        const bool sees_all = window.size() == unscanned_.size();
        Scan scan = scan_all(window, backslash_escapes_);
        const std::string first_error = scan.error;
        while (!scan.error.empty() && scan.error_at > 0) {
            window = window.substr(0, scan.error_at);
            scan = scan_all(window, backslash_escapes_);
        }
        tokens_ = std::move(scan.tokens);
        if (first_error.empty() && !sees_all && !tokens_.empty()) {  // the last token may go on beyond the window
            window = window.substr(0, static_cast<std::size_t>(tokens_.back().data() - window.data()));
            tokens_.pop_back();
        }
        if (!tokens_.empty()) {
            unscanned_.remove_prefix(window.size());
            return;
        }
        if (first_error.starts_with("trailing junk") && (is_digit(unscanned_[0]) || unscanned_[0] == '.')) {
            // 0x1F and 1_000 are numbers to a newer server.
            tokens_ = {unscanned_.substr(0, 1)};
            unscanned_.remove_prefix(1);
            return;
        }
        if (sees_all || (!first_error.empty() && !first_error.starts_with("unterminated"))) {
            file_->refuse(file_->offset_of(unscanned_), fmt::format("{}. Correct the SQL.", first_error));
        }
    }
}

}  // namespace holdfast::detail
