#pragma once

#include "ids.hpp"
#include "migration.hpp"

#include <holdfast/orm/connection.hpp>
#include <holdfast/orm/time.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

// The table holdfast.migrations.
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

void install_history(const std::string& url);

/// Empty if the table is not there yet.
History read_history(Connection& connection);

/// Makes `migration` the latest row. Without a duration, Holdfast did not run it to its end.
void record_migration(Connection& connection, const Migration& migration, Progress progress,
                      std::optional<std::chrono::milliseconds> duration = {});

void record_progress(Connection& connection, const std::string& id, Progress progress);
void record_checksum(Connection& connection, const Migration& migration);
void forget_migration(Connection& connection, const std::string& id);

}  // namespace holdfast::detail
