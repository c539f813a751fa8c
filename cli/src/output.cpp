#include "output.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iostream>

namespace holdfast::cli {
namespace {

std::string printable(std::string_view text) {
    std::string shown;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = static_cast<unsigned char>(text[at]);
        const auto next = static_cast<unsigned char>(at + 1 < text.size() ? text[at + 1] : '\0');
        if (byte < 0x20 || byte == 0x7F) {
            shown += fmt::format("\\x{:02x}", byte);
        } else if (byte == 0xC2 && next >= 0x80 && next <= 0x9F) {  // the C1 controls, in UTF-8
            shown += fmt::format("\\x{:02x}", next);
            ++at;
        } else {
            shown += text[at];
        }
    }
    return shown;
}

struct CellText {
    std::string operator()(std::monostate /*nothing*/) const { return {}; }
    std::string operator()(bool value) const { return value ? "yes" : "no"; }
    std::string operator()(std::int64_t value) const { return std::to_string(value); }
    std::string operator()(const std::string& value) const { return printable(value); }
};

struct CellJson {
    nlohmann::ordered_json operator()(std::monostate /*nothing*/) const { return nullptr; }
    nlohmann::ordered_json operator()(const auto& value) const { return value; }
};

std::size_t characters_in(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

void print_aligned(const Table& table) {
    std::vector<std::vector<std::string>> lines{table.columns};
    for (const std::vector<Cell>& row : table.rows) {
        std::vector<std::string>& line = lines.emplace_back();
        for (const Cell& cell : row) {
            line.push_back(std::visit(CellText{}, cell));
        }
    }
    std::vector<std::size_t> widths(table.columns.size());
    for (const std::vector<std::string>& line : lines) {
        for (std::size_t column = 0; column < line.size(); ++column) {
            widths.at(column) = std::max(widths.at(column), characters_in(line[column]));
        }
    }
    for (const std::vector<std::string>& line : lines) {
        std::string text;
        for (std::size_t column = 0; column < line.size(); ++column) {
            text += line[column];
            text.append(widths[column] - characters_in(line[column]) + 2, ' ');
        }
        text.erase(text.find_last_not_of(' ') + 1);
        std::cout << text << '\n';
    }
}

nlohmann::ordered_json table_as_json(const Table& table) {
    auto objects = nlohmann::ordered_json::array();
    for (const std::vector<Cell>& row : table.rows) {
        nlohmann::ordered_json& object = objects.emplace_back();
        for (std::size_t column = 0; column < row.size(); ++column) {
            object[table.columns.at(column)] = std::visit(CellJson{}, row[column]);
        }
    }
    return objects;
}

}  // namespace

void print_json(const nlohmann::ordered_json& value) {
    constexpr bool ascii_only = true;
    std::cout << value.dump(2, ' ', ascii_only, nlohmann::ordered_json::error_handler_t::replace) << '\n';
}

Option json_option() {
    return {.name = "--json", .help = "Print JSON instead of a table", .kind = Option::Kind::flag};
}

void print_table(const Table& table, const Arguments& arguments) {
    if (arguments.has("--json")) {
        print_json(table_as_json(table));
    } else {
        print_aligned(table);
    }
}

void print_line(std::string_view text) {
    std::cout << printable(text) << '\n' << std::flush;
}

void print_error(std::string_view message) {
    std::string_view lead = "holdfast: ";
    while (!message.empty()) {
        const std::size_t end = std::min(message.find('\n'), message.size());
        std::cerr << lead << printable(message.substr(0, end)) << '\n';
        message.remove_prefix(std::min(end + 1, message.size()));
        lead = "  ";
    }
}

}  // namespace holdfast::cli
