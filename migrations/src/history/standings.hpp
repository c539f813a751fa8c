#pragma once

#include "files/migration.hpp"
#include "history/history.hpp"

#include <holdfast/migrations/migrator.hpp>

#include <optional>
#include <string>
#include <vector>

namespace holdfast::detail {

/// A migration beside its row of the history. Either may be absent.
struct Standing {
    std::string id{};
    const Migration* migration = nullptr;
    std::optional<HistoryRow> row{};
    MigrationStatus status{};

    bool is(MigrationStatus::State state) const { return status.state == state; }

    /// What is wrong with it and what to do; empty if nothing is.
    std::optional<std::string> problem() const;
};

/// Everything in `migrations` or `history`, in order.
std::vector<Standing> standings_of(const Migrations& migrations, const History& history);

/// What `up` runs, in order. Throws a `MigrationError` that lists what stands in its way.
std::vector<const Migration*> plan_up(const std::vector<Standing>& standings, const std::optional<std::string>& to,
                                      const MigratorOptions& options);

/// The same for `down`.
std::vector<const Migration*> plan_down(std::vector<Standing> standings, const std::optional<std::string>& to);

}  // namespace holdfast::detail
