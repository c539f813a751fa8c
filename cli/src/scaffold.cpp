#include "commands.hpp"
#include "output.hpp"

#include <holdfast/mappers/scaffold.hpp>
#include <holdfast/orm/pool.hpp>

#include <sstream>

namespace holdfast::cli {
namespace {

Exit print_scaffold(const Arguments& arguments) {
    Pool pool{arguments.url()};
    std::istringstream header{
        scaffold(pool, {.schema = arguments.value("--schema"), .tables = arguments.values("--table")})};
    for (std::string line; std::getline(header, line);) {
        print_line(line);
    }
    return Exit::success;
}

}  // namespace

Command scaffold_command() {
    return {.name = "scaffold",
            .help = "Print a C++ header that maps an existing database",
            .options = {{.name = "--schema", .help = "Only this schema's tables"},
                        {.name = "--table",
                         .help = "Only this table, as name or schema.name; may be repeated",
                         .kind = Option::Kind::list}},
            .run = print_scaffold};
}

}  // namespace holdfast::cli
