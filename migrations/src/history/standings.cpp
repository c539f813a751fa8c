#include "history/standings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

MigrationStatus::State state_of(const Standing& standing) {
    using enum MigrationStatus::State;
    if (!standing.row) {
        return pending;
    }
    if (standing.row->progress != Progress::applied) {
        return partly_applied;
    }
    if (standing.migration == nullptr) {
        return missing;
    }
    if (standing.migration->checksum == standing.row->checksum) {
        return applied;
    }
    return is_repeatable(standing.id) ? pending : changed;
}

void note_problem(const Standing& standing, std::vector<std::string>& problems) {
    if (std::optional<std::string> problem = standing.problem()) {
        problems.push_back(std::move(*problem));
    }
}

}  // namespace

std::optional<std::string> Standing::problem() const {
    using enum MigrationStatus::State;
    if (is(changed) && row && row->name != status.name) {
        return fmt::format(
            "{} is not the {} that was applied as version {}. If it is a new migration, give it a new "
            "version. If it was renamed and edited, accept that with `holdfast migrate repair`.",
            status.name, row->name, id);
    }
    if (is(changed)) {
        return fmt::format(
            "{} has changed since it was applied: its checksum does not match. Restore it, or accept "
            "the edit with `holdfast migrate repair`.",
            status.name);
    }
    if (is(missing)) {
        return fmt::format(
            "{} was applied, but is missing. Restore it, pass over it with `up --allow-missing`, or run "
            "`holdfast migrate repair --forget-missing`.",
            status.name);
    }
    if (is(partly_applied)) {
        return fmt::format(
            "{} is partly {}, unless a runner is still at it. Undo what it did and run `holdfast "
            "migrate repair`, or finish it by hand and run `holdfast migrate repair --finished`.",
            status.name, row && row->progress == Progress::reverting ? "reverted" : "applied");
    }
    if (status.out_of_order) {
        return fmt::format(
            "{} is pending, but a newer migration is applied. Give it a newer version, or apply it with "
            "`up --allow-out-of-order`.",
            status.name);
    }
    return std::nullopt;
}

std::vector<Standing> standings_of(const Migrations& migrations, const History& history) {
    std::map<std::string, Standing, IdOrder> by_id;
    std::string newest_applied;
    for (const auto& [id, row] : history) {
        by_id[id] = {.row = row, .status = {.name = row.name, .applied_at = row.applied_at}};
        newest_applied = is_repeatable(id) ? newest_applied : id;
    }
    for (const auto& migration : migrations.entries()) {
        Standing& standing = by_id[migration->id];
        standing.migration = migration.get();
        standing.status.name = migration->name;
    }
    std::vector<Standing> standings;
    for (auto& [id, standing] : by_id) {
        standing.id = id;
        standing.status.version = version_of(id);
        standing.status.state = state_of(standing);
        standing.status.out_of_order = !standing.row && IdOrder{}(id, newest_applied);
        standings.push_back(std::move(standing));
    }
    return standings;
}

std::vector<const Migration*> plan_up(const std::vector<Standing>& standings, const std::optional<std::string>& to,
                                      const MigratorOptions& options) {
    using enum MigrationStatus::State;
    std::vector<const Migration*> plan;
    std::vector<std::string> problems;
    // Repeatable files are written for the newest version here, so they do not run on an older or a newer schema.
    bool stops_short = false;
    bool database_is_ahead = false;
    for (const Standing& standing : standings) {
        const bool repeatable = is_repeatable(standing.id);
        const bool allowed = (standing.is(missing) && options.allow_missing) ||
                             (standing.status.out_of_order && options.allow_out_of_order);
        if (!allowed) {
            note_problem(standing, problems);
        }
        database_is_ahead = repeatable ? database_is_ahead : standing.is(missing);
        if (!standing.is(pending)) {
            continue;
        }
        if (repeatable ? !stops_short && !database_is_ahead : !to || !IdOrder{}(*to, standing.id)) {
            plan.push_back(standing.migration);
        } else {
            stops_short = true;
        }
    }
    refuse_if_any("migrate up", problems);
    return plan;
}

std::vector<const Migration*> plan_down(std::vector<Standing> standings, const std::optional<std::string>& to) {
    std::erase_if(standings, [](const Standing& standing) { return !standing.row; });
    std::ranges::sort(standings, std::greater{},
                      [](const Standing& standing) { return standing.row.value().position; });
    std::vector<const Migration*> plan;
    std::vector<std::string> problems;
    for (const Standing& standing : standings) {
        const bool chosen = !is_repeatable(standing.id) && (to ? IdOrder{}(*to, standing.id) : plan.empty());
        if (chosen) {
            plan.push_back(standing.migration);
        }
        if (chosen || standing.is(MigrationStatus::State::partly_applied)) {
            note_problem(standing, problems);
        }
    }
    refuse_if_any("migrate down", problems);
    return plan;
}

}  // namespace holdfast::detail
