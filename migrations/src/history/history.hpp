#pragma once

#include "files/ids.hpp"
#include "files/migration.hpp"

#include <holdfast/orm/connection.hpp>
#include <holdfast/orm/time.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace holdfast::detail {

/// `applying` and `reverting` are committed before work outside a transaction, and so outlast its failure.
enum class Progress { applying, applied, reverting };

struct HistoryRow {
    std::string id{};
    std::string name{};
    std::string checksum{};
    Progress progress = Progress::applied;
    std::int64_t position = 0;  ///< Rises in the order of applying.
    Timestamp applied_at{};
};

using History = std::map<std::string, HistoryRow, IdOrder>;

/// Runs text that is used once, or that must survive a migration's `DEALLOCATE ALL`.
Result run_once(Connection& connection, Statement statement);

/// The table holdfast.migrations or, for a named history, one like it.
class HistoryTable {
public:
    /// Throws `UsageError` if `history` is too long for a table's name.
    explicit HistoryTable(const std::string& history);

    /// Needs the runner's lock.
    void install(const std::string& url) const;

    /// Empty if the table is not there yet.
    History read(Connection& connection) const;

    /// Makes `migration` the latest row. Without a duration, Holdfast did not run it to its end.
    void record(Connection& connection, const Migration& migration, Progress progress,
                std::optional<std::chrono::milliseconds> duration = {}) const;

    void record_progress(Connection& connection, const std::string& id, Progress progress) const;
    void record_checksum(Connection& connection, const Migration& migration) const;
    void forget(Connection& connection, const std::string& id) const;

private:
    std::string name_;
    std::string qualified_;
};

}  // namespace holdfast::detail
