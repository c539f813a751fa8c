#include "commands.hpp"
#include "output.hpp"

#include <holdfast/unitofwork/reservations.hpp>

namespace holdfast::cli {
namespace {

Exit list_reservations(const Arguments& arguments) {
    const Reservations reservations{connect_for(arguments, "reservations"), arguments.value("--tenant")};
    Table table{.columns = {"resource", "column", "amount", "user", "owner", "tenant", "expires_at"}};
    for (const Reservation& one : reservations.list(arguments.value("--user"))) {
        table.rows.push_back(
            {one.resource, one.column, one.amount.str(), one.user, one.owner, one.tenant, *to_value(one.expires_at)});
    }
    print_table(table, arguments);
    return Exit::success;
}

}  // namespace

Command reservations_command() {
    return {.name = "reservations",
            .help = "List what business transactions have reserved",
            .subcommands = {{.name = "list",
                             .help = "Show the live reservations",
                             .options = {{.name = "--user", .help = "Only this user's"},
                                         {.name = "--tenant", .help = "Only this tenant's"},
                                         json_option()},
                             .run = list_reservations}}};
}

}  // namespace holdfast::cli
