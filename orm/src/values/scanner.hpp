#pragma once

#include <holdfast/orm/errors.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace holdfast::detail::forms {

/// `reason` never quotes the value, since messages reach logs.
[[noreturn]] inline void cannot_read(std::string_view what, std::string_view reason) {
    throw ValueError{"Cannot read " + std::string{what} + ": " + std::string{reason} + "."};
}

[[noreturn]] inline void cannot_store(std::string_view what, std::string_view reason) {
    throw ValueError{"Cannot store " + std::string{what} + ": " + std::string{reason} + "."};
}

// Unlike <cctype>, these ignore the process's locale, as the server's parsers do.
constexpr bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

constexpr bool is_space(char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

constexpr char lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Whether `text` is the lower-case `word`, in any letter case.
constexpr bool spells(std::string_view text, std::string_view word) {
    return text.size() == word.size() &&
           std::equal(text.begin(), text.end(), word.begin(),
                      [](char found, char wanted) { return lower_case(found) == wanted; });
}

constexpr std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_space(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_space(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

constexpr std::string_view without_leading_zeros(std::string_view digits) {
    return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

constexpr bool all_zeros(std::string_view digits) {
    return without_leading_zeros(digits).empty();
}

/// Walks over a value's text, less its surrounding spaces.
class Scanner {
public:
    /// For messages: `what` is being read, and `form` says how it is written.
    Scanner(std::string_view text, std::string_view what, std::string_view form)
        : rest_{trimmed(text)}, what_{what}, form_{form} {}

    std::string_view rest() const { return rest_; }
    bool done() const { return rest_.empty(); }

    /// The next character, or NUL at the end.
    char peek() const { return done() ? '\0' : rest_.front(); }

    char next() {
        require(!done());
        return advance(1).front();
    }

    /// Passes the lower-case `letter`, in either case, if it comes next.
    bool take(char letter) {
        const bool found = lower_case(peek()) == letter;
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    /// Passes an optional sign, and tells whether it was a minus.
    bool negative() { return !take('+') && take('-'); }

    /// Passes the lower-case `word`, in any case, if it is all that is left.
    bool take_last(std::string_view word) {
        const bool found = spells(rest_, word);
        rest_.remove_prefix(found ? word.size() : 0);
        return found;
    }

    /// Passes all that comes before the first of `Ends`, or else the rest.
    template <char... Ends>
    std::string_view until() {
        const auto end =
            std::find_if(rest_.begin(), rest_.end(), [](char letter) { return ((letter == Ends) || ...); });
        return advance(static_cast<std::size_t>(end - rest_.begin()));
    }

    /// Passes all the digits that come next, if any.
    std::string_view digits() {
        std::size_t count = 0;
        while (count < rest_.size() && is_digit(rest_[count])) {
            ++count;
        }
        return advance(count);
    }

    /// Passes a number of at least `fewest` digits, stopping after `most`, which is 9 or less.
    int number(std::size_t fewest, std::size_t most) {
        int value = 0;
        std::size_t count = 0;
        for (; count < most && count < rest_.size() && is_digit(rest_[count]); ++count) {
            value = value * 10 + (rest_[count] - '0');
        }
        require(count >= fewest);
        rest_.remove_prefix(count);
        return value;
    }

    void skip_spaces() { rest_ = trimmed(rest_); }

    void require(bool well_formed) const {
        if (!well_formed) {
            fail(form_);
        }
    }

    [[noreturn]] void fail(std::string_view reason) const { cannot_read(what_, reason); }

private:
    std::string_view advance(std::size_t count) {
        const std::string_view passed{rest_.data(), count};
        rest_.remove_prefix(count);
        return passed;
    }

    std::string_view rest_;
    std::string_view what_;
    std::string_view form_;
};

}  // namespace holdfast::detail::forms
