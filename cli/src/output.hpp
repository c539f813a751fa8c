#pragma once

#include "command.hpp"

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// Everything here spells out control characters, so that text from a database or a file cannot steer the terminal.
namespace holdfast::cli {

using Cell = std::variant<std::monostate, bool, std::int64_t, std::string>;

struct Table {
    std::vector<std::string> columns{};  ///< The headings, which are the keys in JSON too.
    std::vector<std::vector<Cell>> rows{};
};

/// `--json`, for a command that calls `print_table`.
Option json_option();

/// Prints aligned columns or, with `--json`, an array that holds an object for each row.
void print_table(const Table& table, const Arguments& arguments);

void print_json(const nlohmann::ordered_json& value);

/// Prints one line to standard output, at once.
void print_line(std::string_view text);

/// Prints a message, which may have several lines, to standard error.
void print_error(std::string_view message);

}  // namespace holdfast::cli
