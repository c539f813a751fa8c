#include "commands.hpp"

#include <holdfast/orm/pool.hpp>

#include <fmt/core.h>

namespace holdfast::cli {

std::shared_ptr<Pool> connect_for(const Arguments& arguments, const std::string& table) {
    auto pool = std::make_shared<Pool>(arguments.url());
    if (pool->execute(sql("SELECT to_regclass($1) IS NULL", "holdfast." + table)).get<bool>()) {
        throw UsageError{
            fmt::format("Cannot read holdfast.{}: this database has no such table. Check that it is the right one, or "
                        "run `holdfast migrate up`.",
                        table)};
    }
    return pool;
}

}  // namespace holdfast::cli
