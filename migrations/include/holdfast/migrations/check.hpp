#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace holdfast {

struct CheckOptions {
    std::optional<std::string> to{};  ///< The last version to check, as for `up`.
    /// An empty database to rehearse in, which is emptied again. Without one, a database is made and then dropped.
    std::string scratch_url{};
    /// The program that copies the schema. By default Debian's for the server's version, else the one on the PATH.
    std::string pg_dump{};
    /// Does to the scratch database, given its URL, what the program does before it migrates, such as `install_schema`.
    std::function<void(const std::string&)> prepare{};
    /// Asked between statements. If it says yes, the check cleans up and throws `MigrationError`.
    std::function<bool()> interrupted{};
};

/// What the rehearsal of one statement showed.
struct CheckedStatement {
    /// A table or view that was there before the run, under the name that it had then.
    struct Table {
        enum class Work { none, scan, rewrite };

        std::string name{};  ///< With its schema, and without quotes.
        std::string lock{};  ///< The strongest that the transaction holds on it by now, such as `ACCESS EXCLUSIVE`.
        Work work = Work::none;
        std::optional<std::int64_t> rows{};   ///< The real database's estimate.
        std::optional<std::int64_t> bytes{};  ///< In the real database, with its indexes and partitions.
    };

    struct Finding {
        enum class Level { error, warning, accepted };
        enum class Kind {
            blocks,         ///< Others wait for as long as it takes to go through a table.
            breaks,         ///< A name is gone that running code may use.
            drafts,         ///< Suspended drafts use what it drops or changes.
            fails,          ///< Nothing after it was rehearsed, unless it is accepted.
            not_rehearsed,  ///< It needs data, or reaches beyond the scratch database.
        };

        Level level = Level::error;
        Kind kind = Kind::blocks;
        std::string problem{};
        std::string advice{};  ///< The safe way to do it.
    };

    std::string file{};
    std::size_t line = 0;  ///< From 1; 0 for a C++ step.
    std::string sql{};
    std::vector<Table> tables{};
    std::vector<Finding> findings{};
};

struct MigrationCheck {
    std::vector<CheckedStatement> statements{};  ///< In the order in which they would run.

    /// Whether no finding is an error.
    bool passed() const;
};

}  // namespace holdfast
