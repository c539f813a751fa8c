#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::detail {

/// A migration as it is gathered, in the order in which its pieces are printed.
class MigrationText {
public:
    /// `taken` are the names that the database has.
    explicit MigrationText(std::set<std::string> taken) : taken_{std::move(taken)} {}

    /// A comment that leaves something to the reader.
    void decide(std::string_view question);

    /// A name for an index or a constraint, made as PostgreSQL would make it, and quoted.
    std::string new_name(const std::string& table, const std::vector<std::string>& column_names,
                         std::string_view suffix);

    std::string str() const;

    // The first file, which is one transaction of changes that take no time.
    std::string tables;
    std::string new_tables_keys;
    std::string columns;

    // The second, in which each statement has its own transaction.
    std::string null_tests;  ///< Statements of PL/pgSQL. They come first, so that a failure leaves nothing half done.
    std::string rewrites;
    std::string requirements;
    std::string indexes;
    std::string keys;

private:
    std::string decisions_;
    std::set<std::string> taken_;
};

/// `text` in lines that each start with `--`, whatever it holds.
std::string sql_comment(std::string_view text);

}  // namespace holdfast::detail
