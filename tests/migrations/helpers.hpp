#pragma once

#include <holdfast/migrations/migrator.hpp>
#include <holdfast/testing/test.hpp>

#include <array>
#include <string>
#include <vector>

namespace holdfast::testing {

using Lines = std::vector<std::string>;

inline Migrations files(std::initializer_list<MigrationFile> list) {
    return Migrations::from_files({list.begin(), list.size()});
}

inline Migrator migrator(const TestDatabase& db, std::initializer_list<MigrationFile> list,
                         const MigratorOptions& options = {}) {
    return {db.url(), files(list), options};
}

inline MigrationError failure_of_up(const Migrator& runner) {
    return thrown<MigrationError>([&] { runner.up(); });
}

inline Lines names(const std::vector<MigrationChange>& changes) {
    Lines lines;
    for (const MigrationChange& change : changes) {
        lines.push_back(change.name);
    }
    return lines;
}

/// Each migration as its version and state, such as "2 pending".
inline Lines states(const Migrator& runner) {
    const std::array words{"applied", "pending", "changed", "missing", "partly applied"};
    Lines lines;
    for (const MigrationStatus& status : runner.status()) {
        lines.push_back((status.version.empty() ? "R" : status.version) + ' ' +
                        words.at(static_cast<std::size_t>(status.state)));
    }
    return lines;
}

inline Lines user_tables(TestDatabase& db) {
    return db.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1");
}

inline std::string format_folder(const std::string& tool) {
    return FORMAT_FOLDERS "/" + tool;
}

}  // namespace holdfast::testing
