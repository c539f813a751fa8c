#include "embedded_migrations.hpp"
#include "site.hpp"

#include <holdfast/testing/temporary_folder.hpp>

namespace shop {

TEST_CASE("interface: migrations") {
    using Action = MigrationChange::Action;
    using State = MigrationStatus::State;
    testing::TestDatabase plain;

    Migrations steps = embedded_migrations();
    steps.add(CodeMigration{.version = "2",
                            .name = "first boat",
                            .up = [](SystemTransaction& step) { step.execute({"INSERT INTO boats VALUES (1)"}); },
                            .down = [](SystemTransaction& step) { step.execute({"DELETE FROM boats"}); }});
    Lines told;
    const Migrator migrator{
        plain.url(), steps,
        MigratorOptions{.lock_timeout = 1s,
                        .retry_for = 1min,
                        .dry_run = false,
                        .allow_missing = false,
                        .allow_out_of_order = false,
                        .history = "",
                        .on_change = [&](const MigrationChange& one) { told.push_back(one.version); },
                        .on_notice = [](const std::string&) {}}};
    const auto [action, version, name, duration] = migrator.up("1").at(0);
    CHECK(action == Action::applied);
    CHECK(Lines{version, name} == Lines{"1", "1_boats.up.sql"});
    static_assert(std::is_convertible_v<decltype(duration), std::chrono::milliseconds>);
    const MigrationStatus second = migrator.status().at(1);
    CHECK(Lines{second.version, second.name} == Lines{"2", "first boat"});
    CHECK(second.state == State::pending);
    CHECK_FALSE(second.out_of_order);
    CHECK_FALSE(second.applied_at);
    migrator.up();
    CHECK(migrator.down().at(0).action == Action::reverted);
    CHECK(migrator.baseline("2").at(0).action == Action::marked_applied);
    CHECK(told == Lines{"1", "2", "2", "2"});

    const testing::TemporaryFolder folder;
    folder.write("1_boats.up.sql", "SELECT 'edited';");
    const Migrator edited{plain.url(), Migrations::from_folder(folder.path())};
    CHECK(edited.status().at(0).state == State::changed);
    CHECK(edited.status().at(1).state == State::missing);
    CHECK(edited.validate().size() == 2);
    const auto repairs = edited.repair(RepairOptions{.finished = false, .forget_missing = true});
    CHECK(repairs.at(0).action == Action::accepted_edit);
    CHECK(repairs.at(1).action == Action::forgotten);
    CHECK(std::filesystem::exists(create_migration(folder.path(), "add oars").at(0)));

    const std::vector<MigrationFile> files{{.name = "1_broken.up.sql", .bytes = "SELECT 1;\nSELECT 1 / 0;"}};
    const Migrator other{plain.url(), Migrations::from_files(files), {.history = "other"}};
    const auto error = thrown<MigrationError>([&] { other.up(); });
    CHECK(error.file() == "1_broken.up.sql");
    CHECK(error.line() == 2);
    plain.run("CREATE TABLE former (version text); INSERT INTO former VALUES ('1')");
    CHECK(other.baseline_from(MigrationTool::dbmate, "former").size() == 1);
}

static_assert(requires {
    MigrationStatus::State::partly_applied;
    MigrationTool::flyway;
    MigrationTool::golang_migrate;
    MigrationTool::goose;
    MigrationTool::sqlx;
});

}  // namespace shop
