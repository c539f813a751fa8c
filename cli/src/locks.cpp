#include "commands.hpp"
#include "output.hpp"

#include <holdfast/offline_locks/lock_manager.hpp>

namespace holdfast::cli {
namespace {

LockManager open_locks(const Arguments& arguments) {
    return LockManager{arguments.url(), {.install_schema = false}};
}

LockFilter lock_filter(const Arguments& arguments) {
    return {.resource = arguments.value("--resource"),
            .user = arguments.value("--user"),
            .owner = arguments.value("--owner")};
}

std::string mode_cell(LockMode mode) {
    return mode == LockMode::shared ? "shared" : "exclusive";
}

std::string time_cell(Timestamp time) {
    return to_value(time).value_or("");
}

Table lock_table(const std::vector<Lock>& locks, const std::string& state) {
    Table table{.columns = {"resource", "state", "mode", "user", "owner", "since", "until", "token"}};
    for (const Lock& lock : locks) {
        table.rows.push_back({lock.resource, state, mode_cell(lock.mode), lock.user, lock.owner,
                              time_cell(lock.taken_at), time_cell(lock.expires_at), lock.token});
    }
    return table;
}

Exit list_locks(const Arguments& arguments) {
    const LockManager manager = open_locks(arguments);
    const LockFilter filter = lock_filter(arguments);
    Table table = lock_table(manager.locks(filter), "held");
    for (const LockWaiter& waiter : manager.waiters(filter)) {
        table.rows.push_back({waiter.resource, std::string{"waiting"}, mode_cell(waiter.mode), waiter.user,
                              waiter.owner, time_cell(waiter.since), Cell{}, Cell{}});
    }
    print_table(table, arguments);
    return Exit::success;
}

Exit break_locks(const Arguments& arguments) {
    const LockFilter filter = lock_filter(arguments);
    if (!filter.resource && !filter.user && !filter.owner) {
        throw WrongUsage{"Cannot break locks: none are named. Give --resource, --user or --owner."};
    }
    const LockManager manager = open_locks(arguments);
    const std::optional<std::string> by = arguments.value("--by");
    const std::vector<Lock> broken =
        manager.break_locks(filter, by ? *by : manager.pool().execute({"SELECT session_user"}).get<std::string>());
    if (broken.empty()) {
        print_error("Cannot break locks: no live lock matches. See `holdfast locks list` for the exact names.");
        return Exit::failure;
    }
    print_table(lock_table(broken, "broken"), arguments);
    return Exit::success;
}

}  // namespace

Command locks_command() {
    const Option resource{.name = "--resource", .help = "Only this resource, such as public.orders/42"};
    const Option user{.name = "--user", .help = "Only this user's"};
    const Option owner{.name = "--owner", .help = "Only those of the business transaction or other owner with this id"};
    const Option by{.name = "--by", .help = "The name that the holders are told; by default, the database role"};
    return {.name = "locks",
            .help = "List and break offline locks",
            .subcommands = {{.name = "list",
                             .help = "Show the live locks, then those who wait for one",
                             .options = {resource, user, owner, json_option()},
                             .run = list_locks},
                            {.name = "break",
                             .help = "End the locks that match, and show them",
                             .options = {resource, user, owner, by, json_option()},
                             .run = break_locks}}};
}

}  // namespace holdfast::cli
