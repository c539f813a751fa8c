#pragma once

#include "files/migration.hpp"

#include <optional>
#include <string_view>
#include <vector>

// What the five tools' marks and side files say about a file.
namespace holdfast::detail {

/// What becomes of statements that are in no transaction of the tool's or the file's.
enum class Sending {
    whole,      ///< The tool sends them as one text, to which PostgreSQL gives a transaction.
    as_needed,  ///< They run one by one, unless one of them means nothing outside a transaction.
    one_by_one,
};

/// SQL that its tool runs in one go.
struct Section {
    std::vector<std::string_view> parts{};  ///< Views of the file's text. No statement reaches across two.
    std::optional<bool> in_transaction{};   ///< Empty if the file does not say.
    Sending sending = Sending::whole;
};

/// The SQL of one direction of a migration.
struct Sections {
    const SourceFile* file = nullptr;
    std::vector<Section> all{};
};

/// Throws `MigrationError` if the marks are misused, if they ask for what is not supported, or if there is no way down.
Sections sections_of(const Migration& migration, Direction direction);

}  // namespace holdfast::detail
