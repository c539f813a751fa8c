#include "helpers.hpp"

#include <holdfast/orm/detail/own_schema.hpp>
#include <holdfast/orm/pool.hpp>
#include <holdfast/testing/child_process.hpp>

#include <list>

namespace holdfast::testing {
namespace {

constexpr std::array example_steps{
    detail::SchemaStep{1, "CREATE TABLE holdfast.example (n int); INSERT INTO holdfast.example VALUES (1)"},
    detail::SchemaStep{2, "INSERT INTO holdfast.example VALUES (2)"}};

void require_example(const std::string& url, std::size_t steps, bool may_install = true) {
    Pool pool{url, {.size = 1}};
    const std::array parts{detail::SchemaPart{"example", std::span{example_steps}.first(steps)}};
    detail::require_own_schema(pool, parts, may_install);
}

}  // namespace

TEST_CASE("processes that all find the schema missing install it once") {
    TestDatabase db;
    PlainConnection obstacle = db.connect();
    obstacle.run("BEGIN; CREATE SCHEMA holdfast");
    std::list<ChildProcess> starters;
    for (int index = 0; index < 4; ++index) {
        starters.emplace_back([&] { require_example(db.url(), 2); });
    }
    db.wait_for_blocked(4);
    obstacle.run("ROLLBACK");
    for (ChildProcess& starter : starters) {
        CHECK(starter.wait() == 0);
    }
    CHECK(db.rows("TABLE holdfast.example") == Lines{"1", "2"});
    CHECK_THROWS_WITH(db.run("SELECT holdfast.refuse()"), doctest::Contains("HF001"));
}

TEST_CASE("a complete schema is only read, and an incomplete one says how to install it") {
    TestDatabase db;
    const std::string read_only = db.url() + "&options=-cdefault_transaction_read_only%3Don";
    require_example(db.url(), 1);
    CHECK_NOTHROW(require_example(read_only, 1));
    CHECK_CONTAINS(thrown<UsageError>([&] { require_example(read_only, 2); }).what(), "holdfast migrate up");
    CHECK_CONTAINS(thrown<UsageError>([&] { require_example(db.url(), 2, false); }).what(), "holdfast migrate up");
    CHECK(db.rows("TABLE holdfast.example") == Lines{"1"});
}

TEST_CASE("an older program runs beside newer steps, unless one is marked as breaking") {
    TestDatabase db;
    require_example(db.url(), 2);
    CHECK_NOTHROW(require_example(db.url(), 1));
    db.run("UPDATE holdfast.schema_steps SET breaking = true WHERE version = 2");
    CHECK_CONTAINS(thrown<UsageError>([&] { require_example(db.url(), 1); }).what(), "newer Holdfast");
    CHECK_NOTHROW(require_example(db.url(), 2));
}

}  // namespace holdfast::testing
