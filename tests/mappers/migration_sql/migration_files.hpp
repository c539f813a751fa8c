#pragma once

#include <holdfast/migrations/migrator.hpp>
#include <holdfast/testing/test.hpp>

#include <string>
#include <vector>

namespace holdfast::testing {

/// A runner for what `migration_sql` wrote, cut into files as it says, and numbered after all earlier ones.
inline Migrator runner_of(const TestDatabase& server, const std::string& sql) {
    static int version = 0;
    const std::size_t cut = std::min(sql.find("-- no-transaction\n"), sql.size());
    const std::string texts[] = {sql.substr(0, cut), sql.substr(cut)};
    const std::string names[] = {std::to_string(++version) + "_a.sql", std::to_string(++version) + "_b.sql"};
    std::vector<MigrationFile> files;
    for (std::size_t index = 0; index < 2; ++index) {
        if (!texts[index].empty()) {
            files.push_back({names[index], texts[index]});
        }
    }
    return {server.url(), Migrations::from_files(files), {.allow_missing = true}};
}

/// The statements that a check finds anything in.
inline std::vector<std::string> flagged_in(const MigrationCheck& check) {
    std::vector<std::string> statements;
    for (const CheckedStatement& statement : check.statements) {
        if (!statement.findings.empty()) {
            statements.push_back(statement.sql);
        }
    }
    return statements;
}

}  // namespace holdfast::testing
