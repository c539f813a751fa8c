#include <holdfast/testing/child_process.hpp>
#include <holdfast/testing/test.hpp>

namespace holdfast::testing {
namespace {

Finished run_tour(const TestDatabase& db) {
    return run_command({{ORDER_ENTRY_PROGRAM, "tour"}, {"DATABASE_URL=" + db.url()}});
}

}  // namespace

TEST_CASE("the tour can be repeated, and leaves alone what is in the database") {
    TestDatabase db{"CREATE TABLE orders (id integer); INSERT INTO orders VALUES (7)"};
    const Finished first = run_tour(db);
    REQUIRE_MESSAGE(first.exit_code == 0, first.errors);
    CHECK_CONTAINS(first.output, "All 8 scenes");

    db.run(R"(CREATE VIEW now AS SELECT p::text FROM order_entry.products p UNION SELECT c::text FROM
                  order_entry.customers c UNION SELECT o::text FROM order_entry.orders o;
              CREATE TABLE before AS TABLE now)");
    CHECK(run_tour(db).exit_code == 0);
    CHECK(db.rows("TABLE before EXCEPT TABLE now").empty());
    CHECK_FALSE(db.rows("TABLE now EXCEPT TABLE before").empty());
    CHECK(db.value<int>("SELECT id FROM public.orders") == 7);
    CHECK(db.value<int>("SELECT count(*) FROM holdfast.migrations") == 0);
    CHECK(db.value<int>("SELECT count(*) FROM holdfast.drafts") == 0);

    SUBCASE("and it fails if an outcome is wrong") {
        db.run(R"(CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.price = 16; RETURN new; END';
                  CREATE TRIGGER meddle BEFORE UPDATE ON order_entry.products
                      FOR EACH ROW WHEN (new.price = 15) EXECUTE FUNCTION meddle())");
        const Finished wrong = run_tour(db);
        CHECK(wrong.exit_code == 1);
        CHECK_CONTAINS(wrong.errors, "The tour went wrong");
    }
}

}  // namespace holdfast::testing
