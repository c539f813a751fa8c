#include "run_holdfast.hpp"

#include <holdfast/holdfast.hpp>

namespace holdfast::testing {

TEST_CASE("history shows a line for each difference") {
    struct Boat {
        int id{};
        std::string name{};
    };
    TestDatabase server{
        "CREATE TABLE boats (id int PRIMARY KEY, name text NOT NULL); INSERT INTO boats VALUES (1, 'Ada')"};
    Model model;
    model.entity<Boat>("boats").key(&Boat::id, "id").column(&Boat::name, "name").history();
    auto tx = Database{server.url(), model}.begin("martin");
    tx.edit<Boat>(1).name = "Cleo";
    tx.note("sold");
    tx.commit();
    for (const char* table : {"boats", "public.boats"}) {
        CHECK(server.rows("SELECT * FROM json_to_recordset($$" +
                          run_holdfast(server.url(), {"history", table, "1", "--json"}).output +
                          "$$) AS (\"user\" text, before text, after text, note text)") ==
              std::vector<std::string>{"martin|Ada|Cleo|sold"});
    }
    CHECK_CONTAINS(run_holdfast(server.url(), {"history", "boats", "2"}).errors, "none is recorded");
}

}  // namespace holdfast::testing
