#include "holding.hpp"

#include "messages.hpp"
#include "rows.hpp"

#include <holdfast/offline_locks/detail/protocol.hpp>

#include <fmt/core.h>

#include <map>

namespace holdfast::detail::locks {
namespace {

std::vector<Lock> live_locks_on(Executor& executor, std::span<const std::string> resources) {
    const std::string query = fmt::format(
        "SELECT {} FROM holdfast.locks WHERE resource IN (SELECT unnest($1::text[])) AND expires_at > "
        "clock_timestamp()",
        lock_columns);
    return read_locks(run_repeatable(executor, planned_afresh(sql(query, name_array(resources)))));
}

}  // namespace

Result run_repeatable(Executor& executor, Statement statement) {
    return executor.run({.statements = {std::move(statement)}, .idempotent = true, .keeps_session = true}).front();
}

Statement planned_afresh(Statement statement) {
    statement.prepare = false;
    return statement;
}

Statement renew_live(const std::string& owner) {
    return sql(fmt::format("SELECT {} FROM holdfast.renew_locks($1, holdfast.resources_of($1), NULL)", lock_columns),
               owner);
}

Statement release(const std::string& owner, std::span<const std::string> resources) {
    return sql("SELECT holdfast.release_locks($1, $2, NULL)", owner, name_array(resources));
}

Statement release_all(const std::string& owner) {
    return sql("SELECT holdfast.release_locks($1, holdfast.resources_of($1), NULL)", owner);
}

Statement require_held(const std::string& owner, std::span<const std::string> resources) {
    return sql("SELECT holdfast.require_held($1, $2)", owner, name_array(resources));
}

Statement consume(const std::string& owner, std::span<const std::string> resources) {
    return sql("SELECT holdfast.consume_locks($1, $2)", owner, name_array(resources));
}

Statement keep_takers_waiting(std::span<const std::string> resources) {
    return sql("SELECT holdfast.take_turns($1)", name_array(resources));
}

Statement require_free(const std::string& owner, std::span<const std::string> resources) {
    // Nearly every commit finds no lock on its one aggregate, which this tells without the cost of calling a function.
    return resources.size() == 1 ? sql("SELECT holdfast.require_free($1, ARRAY[$2::text]) WHERE EXISTS (SELECT FROM "
                                       "holdfast.locks WHERE resource = $2)",
                                       owner, resources.front())
                                 : sql("SELECT holdfast.require_free($1, $2)", owner, name_array(resources));
}

std::vector<Statement> sweep() {
    return {{"SELECT holdfast.sweep_locks()"}};
}

std::vector<LostLock> find_fates(Executor& executor, const std::string& owner,
                                 const std::vector<std::string>& resources) {
    std::map<std::string, LostLock> fates;
    for (const std::string& resource : resources) {
        fates[resource].resource = resource;
    }
    for (Lock& lock : live_locks_on(executor, resources)) {
        fates[lock.resource].holders.push_back(std::move(lock));
    }
    const Result breaks =
        run_repeatable(executor, planned_afresh(sql("SELECT resource, broken_by FROM holdfast.lock_breaks "
                                                    "WHERE resource IN (SELECT unnest($2::text[])) AND owner = $1",
                                                    owner, resources)));
    for (std::size_t row = 0; row < breaks.size(); ++row) {
        fates[breaks.get<std::string>(row, 0)].broken_by = breaks.get<std::string>(row, 1);
    }
    std::vector<LostLock> lost;
    lost.reserve(fates.size());
    for (auto& entry : fates) {
        lost.push_back(std::move(entry.second));
    }
    return lost;
}

void throw_lost(Executor& executor, const std::string& owner, std::span<const std::string> resources) {
    const Statement not_held =
        planned_afresh(sql("SELECT unnest($2::text[]) EXCEPT SELECT resource FROM holdfast.locks "
                           "WHERE owner COLLATE \"POSIX\" = $1 AND expires_at > clock_timestamp()",
                           owner, name_array(resources)));
    try {
        const Result rows = run_repeatable(executor, not_held);
        std::vector<std::string> missing;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            missing.push_back(rows.get<std::string>(row));
        }
        throw lock_lost(find_fates(executor, owner, missing));
    } catch (const Unavailable&) {
        throw lock_lost({});  // The loss is certain even when its story cannot be fetched.
    }
}

void throw_if_held(Executor& executor, const LockOwner& owner, std::span<const std::string> resources) {
    std::vector<Lock> holders = live_locks_on(executor, resources);
    std::erase_if(holders, [&](const Lock& lock) { return lock.owner == owner.id; });
    if (!holders.empty()) {
        throw lock_denied("write", owner, LockDenied::Reason::held, {.holders = std::move(holders)});
    }
}

}  // namespace holdfast::detail::locks
