#pragma once

#include "sql/statements.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace holdfast::detail {

/// What a statement does to a setting. All is in lower case and without quotes.
struct Assignment {
    std::string name{};   ///< `all` for every setting; empty if the statement sets none.
    std::string value{};  ///< Empty for the default.
    bool local = false;   ///< It ends with the transaction.
};

/// As much of a statement as it takes to know where it ends and what kind it is, gathered token by token.
class Outline {
public:
    void add(std::string_view token);

    bool empty() const noexcept { return head_.empty(); }

    /// Whether a semicolon ends it here: outside parentheses and `BEGIN ATOMIC ... END`.
    bool can_end() const noexcept { return depth_ == 0 && !in_body_; }

    /// Throws `MigrationError` for a statement that no migration may hold.
    SqlStatement describe(const SourceFile& file) const;

    Assignment assignment() const;

private:
    /// Whether the head starts with `words`, or has them anywhere.
    bool starts(std::string_view words) const;
    bool has(std::string_view words) const;

    void refuse_unsupported(const SourceFile& file) const;
    SqlStatement::Kind kind(std::string_view text) const;
    bool stands_alone() const;
    bool needs_transaction(std::string_view text) const;
    void name_index(SqlStatement& statement) const;

    std::vector<std::string_view> head_;     // the first tokens, but for those inside parentheses
    std::string words_ = " ";                // the same in lower case, each followed by a space
    std::vector<std::string_view> opening_;  // the first tokens, wherever they are
    std::string_view last_;
    int depth_ = 0;
    bool in_body_ = false;
    bool between_body_statements_ = false;
};

}  // namespace holdfast::detail
