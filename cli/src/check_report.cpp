#include "check_report.hpp"

#include "output.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <sstream>

namespace holdfast::cli {
namespace {

using CheckedTable = CheckedStatement::Table;
using Finding = CheckedStatement::Finding;

// In the order of their enums.
constexpr std::array work_names{"none", "scan", "rewrite"};
constexpr std::array work_phrases{"", ", scanned", ", rewritten"};
constexpr std::array level_names{"error", "warning", "accepted"};
constexpr std::array kind_names{"blocks", "breaks", "drafts", "fails", "not_rehearsed"};

template <class Enum, std::size_t Count>
const char* name_in(const std::array<const char*, Count>& names, Enum value) {
    return names.at(static_cast<std::size_t>(value));
}

nlohmann::ordered_json statement_as_json(const CheckedStatement& statement) {
    using Json = nlohmann::ordered_json;
    const auto number = [](const std::optional<std::int64_t>& value) { return value ? Json(*value) : Json(); };
    Json object{{"file", statement.file},
                {"line", statement.line},
                {"sql", statement.sql},
                {"tables", Json::array()},
                {"findings", Json::array()}};
    for (const CheckedTable& table : statement.tables) {
        object["tables"].push_back({{"name", table.name},
                                    {"lock", table.lock},
                                    {"work", name_in(work_names, table.work)},
                                    {"rows", number(table.rows)},
                                    {"bytes", number(table.bytes)}});
    }
    for (const Finding& finding : statement.findings) {
        object["findings"].push_back({{"level", name_in(level_names, finding.level)},
                                      {"kind", name_in(kind_names, finding.kind)},
                                      {"problem", finding.problem},
                                      {"advice", finding.advice}});
    }
    return object;
}

std::string counted(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string size_of(const CheckedTable& table) {
    if (!table.bytes || !table.rows) {
        return {};
    }
    constexpr std::array units{"kB", "MB", "GB", "TB"};
    std::int64_t size = *table.bytes / 1024;
    std::size_t unit = 0;
    for (; size >= 10 * 1024 && unit + 1 < units.size(); ++unit) {
        size = (size + 512) / 1024;
    }
    return fmt::format(" (about {}, {} {})", counted(*table.rows, "row"), size, units.at(unit));
}

/// The statement's start, on one line.
std::string opening_of(const std::string& sql) {
    std::istringstream words{sql};
    std::string opening;
    for (std::string word; words >> word;) {
        if (opening.size() + word.size() > 100) {
            return opening + " ...";
        }
        opening += ' ' + word;
    }
    return opening;
}

void print_statement(const CheckedStatement& statement) {
    print_line(statement.line == 0
                   ? statement.file
                   : fmt::format("{}, line {}:{}", statement.file, statement.line, opening_of(statement.sql)));
    for (const CheckedTable& table : statement.tables) {
        print_line(fmt::format("  {}{}: {} lock{}", table.name, size_of(table), table.lock,
                               name_in(work_phrases, table.work)));
    }
    for (const Finding& finding : statement.findings) {
        print_line(fmt::format("  {}: {}", name_in(level_names, finding.level), finding.problem));
        std::istringstream advice{finding.level == Finding::Level::accepted ? "" : finding.advice};
        for (std::string line; std::getline(advice, line);) {
            print_line("    " + line);
        }
    }
}

}  // namespace

void print_check(const MigrationCheck& check, const Arguments& arguments) {
    if (arguments.has("--json")) {
        auto objects = nlohmann::ordered_json::array();
        for (const CheckedStatement& statement : check.statements) {
            objects.push_back(statement_as_json(statement));
        }
        print_json(objects);
        return;
    }
    std::map<Finding::Level, std::int64_t> counts;
    for (const CheckedStatement& statement : check.statements) {
        print_statement(statement);
        for (const Finding& finding : statement.findings) {
            ++counts[finding.level];
        }
    }
    print_line(check.statements.empty()
                   ? "Nothing to check."
                   : fmt::format("Checked {}: {}, {}, {} accepted.", counted(std::ssize(check.statements), "statement"),
                                 counted(counts[Finding::Level::error], "error"),
                                 counted(counts[Finding::Level::warning], "warning"),
                                 counts[Finding::Level::accepted]));
    if (!check.passed()) {
        print_line("To accept a statement as it is, put the comment \"-- holdfast:accept\" and your reason above it.");
    }
}

}  // namespace holdfast::cli
