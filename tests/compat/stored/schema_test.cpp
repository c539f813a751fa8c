#include "restored.hpp"

#include <iterator>

namespace shop {
namespace {

/// All that the numbered steps make. The release's guard and the second history do not come from those.
constexpr const char* own_schema = R"sql(
    WITH relations AS (SELECT * FROM pg_class WHERE relnamespace = 'holdfast'::regnamespace AND relname !~ '^migrations_other')
    SELECT concat_ws(' ', 'step', library, version, breaking) FROM holdfast.schema_steps
    UNION ALL SELECT concat_ws(' ', relname, relkind, relpersistence, reloptions, pg_get_indexdef(oid), pg_get_viewdef(oid))
        FROM relations
    UNION ALL SELECT concat_ws(' ', relname, attnum, attname, format_type(atttypid, atttypmod), attnotnull,
                               attcollation::regcollation, pg_get_expr(adbin, adrelid))
        FROM relations JOIN pg_attribute ON attrelid = relations.oid AND attnum > 0
        LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    UNION ALL SELECT relname || ' ' || pg_get_constraintdef(pg_constraint.oid)
        FROM relations JOIN pg_constraint ON conrelid = relations.oid
    UNION ALL SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = 'holdfast'::regnamespace AND proname !~
        '^(guard.*|unguard|first_sight|key_part|next_version|qualified_name|require_new|require_unlocked|tables_under)$')sql";

Lines only_in(const Lines& these, const Lines& those) {
    Lines rest;
    std::set_difference(these.begin(), these.end(), those.begin(), those.end(), std::back_inserter(rest));
    return rest;
}

}  // namespace

// An edit to a released step reaches new databases only, and so shows as a difference.
TEST_CASE_FIXTURE(Restored, "stored: the upgraded schema is the one that a new database gets") {
    testing::TestDatabase fresh;
    Migrator{fresh.url(), migrations()}.up();
    const Database installer{fresh.url(), model()};
    Migrator{plain.url(), migrations()}.up();

    const Lines upgraded = sorted(plain.rows(own_schema));
    const Lines installed = sorted(fresh.rows(own_schema));
    CHECK(only_in(upgraded, installed) == Lines{});
    CHECK(only_in(installed, upgraded) == Lines{});
    CHECK(plain.rows("SELECT * FROM holdfast.schema_steps WHERE breaking") == Lines{});  // the release would not start
}

TEST_CASE("stored: the migration history agrees with its files, and goes on") {
    testing::TestDatabase plain;
    Migrations steps = migrations();
    const Migrator migrator{restored(plain), steps};
    Lines applied;
    for (const MigrationStatus& status : migrator.status()) {
        CHECK(status.state == MigrationStatus::State::applied);
        applied.push_back(status.name);
    }
    CHECK(applied == Lines{"V1__tables.sql", "V2__rows.sql", "V2.1__notes.sql", "dollars", "R__sizes.sql"});
    CHECK(migrator.validate() == Lines{});
    CHECK(migrator.up().empty());

    steps.add({.version = "4", .name = "next", .up = [](SystemTransaction&) {}});
    CHECK(migrator.down().at(0).name == "dollars");
    CHECK(Migrator{plain.url(), steps}.up().size() == 2);

    const auto other_state = [&](std::string_view text) {
        const std::vector<MigrationFile> files{{"1_other.up.sql", text}};
        return Migrator{plain.url(), Migrations::from_files(files), {.history = "other"}}.status().at(0).state;
    };
    CHECK(other_state("SELECT 'a history of its own';\n") == MigrationStatus::State::applied);
    CHECK(other_state("SELECT 'edited';\n") == MigrationStatus::State::changed);
}

}  // namespace shop
