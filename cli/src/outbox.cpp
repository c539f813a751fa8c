#include "commands.hpp"
#include "output.hpp"

#include <holdfast/unitofwork/outbox.hpp>

#include <fmt/core.h>

namespace holdfast::cli {
namespace {

Outbox outbox_for(const Arguments& arguments) {
    return Outbox{connect_for(arguments, "outbox"), arguments.value("--tenant")};
}

Exit list_failed(const Arguments& arguments) {
    const auto limit = static_cast<std::size_t>(arguments.count("--limit").value_or(1000));
    Table table{.columns = {"id", "tenant", "topic", "key", "failures", "retry_at", "error"}};
    for (const auto& [message, error, retry_at] : outbox_for(arguments).failed(limit)) {
        table.rows.push_back({message.id, message.tenant, message.topic, message.key, std::int64_t{message.failures},
                              to_value(retry_at).value_or("parked"), error});
    }
    print_table(table, arguments);
    return Exit::success;
}

[[noreturn]] void throw_no_message(std::string_view attempt, const std::string& id, std::string_view state) {
    throw NotFound{fmt::format("Cannot {} the message {}: none with that id is {}. See `holdfast outbox list`.",
                               attempt, id, state)};
}

Exit requeue_failed(const Arguments& arguments) {
    const std::optional<std::string> id = arguments.value("id");
    if (id.has_value() == arguments.has("--all")) {
        throw WrongUsage{"Cannot requeue messages: give either an id or --all."};
    }
    const std::size_t count = outbox_for(arguments).requeue(id);
    if (id && count == 0) {
        throw_no_message("requeue", *id, "parked or waiting for a retry");
    }
    print_line(fmt::format("Requeued {}", count));
    return Exit::success;
}

Exit discard_parked(const Arguments& arguments) {
    const std::string id = arguments.value("id").value_or("");
    if (!outbox_for(arguments).discard(id)) {
        throw_no_message("discard", id, "parked");
    }
    print_line("Discarded " + id);
    return Exit::success;
}

}  // namespace

Command outbox_command() {
    const Option tenant{.name = "--tenant", .help = "Only this tenant's"};
    return {.name = "outbox",
            .help = "List, requeue and discard messages whose delivery has failed",
            .subcommands = {
                {.name = "list",
                 .help = "Show the parked messages, and then those that wait for a retry",
                 .options = {tenant, {.name = "--limit", .help = "At most so many; 1000 by default"}, json_option()},
                 .run = list_failed},
                {.name = "requeue",
                 .help = "Have a failed message tried again at once",
                 .options = {{.name = "id", .help = "The message"},
                             {.name = "--all", .help = "All parked messages", .kind = Option::Kind::flag},
                             tenant},
                 .run = requeue_failed},
                {.name = "discard",
                 .help = "Delete a parked message, which lets the later ones of its key through",
                 .options = {{.name = "id", .help = "The message", .required = true}},
                 .run = discard_parked}}};
}

}  // namespace holdfast::cli
