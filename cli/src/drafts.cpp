#include "commands.hpp"
#include "output.hpp"

#include <holdfast/unitofwork/drafts.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::cli {
namespace {

Table draft_table(const std::vector<Draft>& drafts) {
    Table table{.columns = {"id", "user", "title", "owner", "suspended_at", "expires_at", "bytes"}};
    for (const Draft& draft : drafts) {
        table.rows.push_back({draft.id, draft.user, draft.title, draft.owner, *to_value(draft.suspended_at),
                              *to_value(draft.expires_at), static_cast<std::int64_t>(draft.bytes)});
    }
    return table;
}

Exit list_drafts(const Arguments& arguments) {
    const Drafts drafts{connect_for(arguments, "drafts")};
    print_table(draft_table(drafts.list(arguments.value("--user"))), arguments);
    return Exit::success;
}

/// Someone's typed work is at stake, so one wrong id stops the command before it has discarded anything.
std::vector<Draft> drafts_named(std::vector<Draft> drafts, const std::vector<std::string>& ids) {
    for (const std::string& id : ids) {
        if (std::ranges::count(drafts, id, &Draft::id) == 0) {
            throw NotFound{fmt::format(
                "Cannot discard the draft {}: no draft matches. See `holdfast drafts list` for the exact ids.", id)};
        }
    }
    if (drafts.empty()) {
        throw NotFound{"Cannot discard drafts: this user has none. See `holdfast drafts list` for the exact names."};
    }
    std::erase_if(drafts, [&](const Draft& draft) { return !ids.empty() && std::ranges::count(ids, draft.id) == 0; });
    return drafts;
}

Exit discard_drafts(const Arguments& arguments) {
    const std::vector<std::string> ids = arguments.values("id");
    const std::optional<std::string> user = arguments.value("--user");
    if (ids.empty() && !user) {
        throw WrongUsage{"Cannot discard drafts: none are named. Give their ids, or --user."};
    }
    const std::shared_ptr<Pool> pool = connect_for(arguments, "drafts");
    const Drafts drafts{pool};
    const std::string by = arguments.value("--by").value_or(pool->execute({"SELECT session_user"}).get<std::string>());
    std::vector<Draft> discarded;
    for (Draft& draft : drafts_named(drafts.list(user), ids)) {
        if (drafts.discard(draft.id, by)) {
            discarded.push_back(std::move(draft));
        }
    }
    print_table(draft_table(discarded), arguments);
    return Exit::success;
}

}  // namespace

Command drafts_command() {
    const Option user{.name = "--user", .help = "Only this user's"};
    const Option id{.name = "id", .help = "The drafts; with none, all of --user's", .kind = Option::Kind::list};
    const Option by{.name = "--by", .help = "The name in which their locks are broken; by default, the database role"};
    return {.name = "drafts",
            .help = "List and discard suspended business transactions",
            .subcommands = {{.name = "list",
                             .help = "Show the drafts that can be resumed, the latest first",
                             .options = {user, json_option()},
                             .run = list_drafts},
                            {.name = "discard",
                             .help = "Delete drafts, free their locks, and show them",
                             .options = {id, user, by, json_option()},
                             .run = discard_drafts}}};
}

}  // namespace holdfast::cli
