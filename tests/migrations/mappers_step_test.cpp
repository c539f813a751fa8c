#include "helpers.hpp"

#include <holdfast/holdfast.hpp>

namespace holdfast::testing {
namespace {

struct Boat {
    std::int64_t id{};
    std::string name{};
};

}  // namespace

TEST_CASE("a C++ step can use the mappers on a table that an earlier file made") {
    TestDatabase server;
    bool fails = true;
    Migrations migrations = files({{"1_boats.sql",
                                    "CREATE TABLE boats (id bigint PRIMARY KEY, name text NOT NULL);"
                                    "INSERT INTO boats VALUES (1, 'Tern')"}});
    migrations.add({.version = "2", .name = "rename", .up = [&](SystemTransaction& transaction) {
                        Model model;
                        model.entity<Boat>("boats").key(&Boat::id, "id").column(&Boat::name, "name");
                        const Database db{server.url(), model};
                        auto tx = db.begin("migration", {.within = &transaction});
                        tx.edit<Boat>(1).name += " II";
                        tx.commit();
                        if (fails) {
                            throw std::runtime_error{"second thoughts"};
                        }
                    }});
    const Migrator runner{server.url(), migrations};
    CHECK_CONTAINS(failure_of_up(runner).what(), "second thoughts");
    CHECK(server.value("SELECT name FROM boats") == "Tern");
    fails = false;
    runner.up();
    CHECK(server.value("SELECT name FROM boats") == "Tern II");
}

}  // namespace holdfast::testing
