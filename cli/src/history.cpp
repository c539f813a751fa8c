#include "commands.hpp"
#include "output.hpp"

#include <holdfast/unitofwork/history.hpp>

#include <fmt/format.h>

#include <array>

namespace holdfast::cli {
namespace {

/// A name with no schema is looked for on the search path.
std::string qualified_table(Pool& pool, const std::string& name) {
    const Result found = pool.execute(sql(
        "SELECT nspname || '.' || relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE relname = "
        "$1::text AND pg_table_is_visible(pg_class.oid)",
        name));
    return found.empty() ? name : found.get<std::string>();
}

void add_revision_rows(Table& table, const Revision& revision) {
    constexpr std::array actions{"added", "changed", "removed", "restored", "purged", "erased"};
    const auto cell = [](const Value& value) { return value ? Cell{*value} : Cell{}; };
    const std::vector<Difference> none(1);
    for (const Difference& difference : revision.differences.empty() ? none : revision.differences) {
        table.rows.push_back({revision.number, *to_value(revision.at), revision.user,
                              fmt::to_string(fmt::join(revision.drafted_by, ", ")),
                              std::string{actions.at(static_cast<std::size_t>(revision.action))}, difference.table,
                              difference.key, difference.column, cell(difference.base), cell(difference.mine),
                              revision.note});
    }
}

Exit show_history(const Arguments& arguments) {
    const std::shared_ptr<Pool> pool = connect_for(arguments, "history");
    const std::string name = qualified_table(*pool, arguments.value("table").value_or(""));
    const std::string key = arguments.value("key").value_or("");
    const History history{pool, arguments.value("--tenant")};
    Table table{.columns = {"number", "at", "user", "drafted_by", "action", "table", "key", "column", "before", "after",
                            "note"}};
    for (auto page = history.of(name, key); !page.empty(); page = history.of(name, key, {page.back()})) {
        for (const Revision& revision : page) {
            add_revision_rows(table, revision);
        }
    }
    if (table.rows.empty()) {
        throw NotFound{fmt::format(
            "Cannot show the history of {} {}: none is recorded. If the row is a tenant's, give --tenant.", name, key)};
    }
    print_table(table, arguments);
    return Exit::success;
}

}  // namespace

Command history_command() {
    return {.name = "history",
            .help = "Show who changed an aggregate, when and how",
            .options = {{.name = "table", .help = "The table of its root, as name or schema.name", .required = true},
                        {.name = "key", .help = "Its key; a composite one as in {10248,11}", .required = true},
                        {.name = "--tenant", .help = "The value of the table's tenant column, if it has one"},
                        json_option()},
            .run = show_history};
}

}  // namespace holdfast::cli
