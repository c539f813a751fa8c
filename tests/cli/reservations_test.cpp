#include "run_holdfast.hpp"

#include <holdfast/holdfast.hpp>

namespace holdfast::testing {

TEST_CASE("reservations list shows the live ones") {
    TestDatabase server;
    const Database db{server.url(), Model{}};
    server.run(
        "INSERT INTO holdfast.reservations VALUES ('public.products/rope', 'stock', 'a', 'martin', '', 3, '1h', "
        "'infinity'), ('public.products/oar', 'stock', 'a', 'martin', '', 3, '1h', now())");
    const std::string table = run_holdfast(server.url(), {"reservations", "list"}).output;
    CHECK_CONTAINS(table, "public.products/rope  stock   3");
    CHECK(!contains(table, "oar"));
    CHECK(!contains(run_holdfast(server.url(), {"reservations", "list", "--user", "olga"}).output, "rope"));
}

}  // namespace holdfast::testing
