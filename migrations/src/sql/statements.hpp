#pragma once

#include "files/migration.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace holdfast::detail {

/// One statement of a file. Its views are of the file's text.
struct SqlStatement {
    enum class Kind : std::uint8_t {
        ordinary,
        setting,  ///< Changes only the session.
        begin,
        commit,
        rollback,
        copy,        ///< `COPY ... FROM stdin`.
        standalone,  ///< Cannot run in a transaction.
        concurrent,  ///< Cannot either, lets other queries go on while it waits, and can fail halfway.
        procedural,  ///< Outside a transaction it may commit as it goes.
    };

    std::string_view text{};
    std::size_t offset = 0;
    Kind kind = Kind::ordinary;
    bool may_change_lock_timeout = false;
    std::string_view copy_data{};
    std::string_view index{};  ///< The name that a CREATE INDEX gives, as written.
    std::string_view table{};  ///< The table that it is on.
};

/// Appends the statements in `part` of `file`, cut as psql would cut them. Throws `MigrationError` for what cannot be
/// run: text that is not SQL, a backslash command, or COPY data with no end.
void split_statements(const SourceFile& file, std::string_view part, std::vector<SqlStatement>& statements);

}  // namespace holdfast::detail
