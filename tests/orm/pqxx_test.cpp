#include <holdfast/orm/pqxx.hpp>

#include "relayed_pool.hpp"

using namespace holdfast;
using namespace holdfast::testing;

/// libpqxx 6 leaks the result of a statement that loses the connection.
extern "C" const char* __lsan_default_suppressions() {  // NOLINT(readability-identifier-naming)
    return "leak:libpqxx-6";
}

namespace {

void run_through_pqxx(SystemTransaction& transaction, const std::string& statement) {
    with_pqxx(transaction, [&](pqxx::transaction_base& inside) { inside.exec(statement); });
}

}  // namespace

TEST_CASE_FIXTURE(RelayedPool, "libpqxx code shares the system transaction, which alone decides") {
    SystemTransaction transaction{pool};
    transaction.execute(add(1));
    with_pqxx(transaction, [](pqxx::transaction_base& inside) {
        inside.exec("INSERT INTO notes SELECT id + 1 FROM notes");
        inside.commit();
    });
    with_pqxx(transaction, [](pqxx::transaction_base& inside) { inside.abort(); });
    CHECK(stored().empty());
    transaction.run({{add(3)}});
    transaction.commit();
    CHECK(stored() == "1,2,3");
}

TEST_CASE_FIXTURE(RelayedPool, "a server error leaves libpqxx code as a Holdfast error") {
    SystemTransaction transaction{pool};
    const auto error =
        thrown<ConstraintViolation>([&] { run_through_pqxx(transaction, "INSERT INTO notes VALUES (1), (1)"); });
    CHECK(error.facts().sqlstate == "23505");
}

TEST_CASE_FIXTURE(RelayedPool, "an error that libpqxx code swallows still fails the commit") {
    SystemTransaction transaction{pool};
    transaction.execute(add(1));
    with_pqxx(transaction, [](pqxx::transaction_base& inside) { CHECK_THROWS(inside.exec("SELECT 1/0")); });
    CHECK_THROWS_AS(transaction.commit(), DatabaseError);
    CHECK(stored().empty());
}

TEST_CASE_FIXTURE(RelayedPool, "libpqxx never goes on outside the transaction when its connection is lost") {
    SystemTransaction transaction{pool};
    SUBCASE("by a cut") {
        relay.cut_before("INSERT");
    }
    SUBCASE("by the end of its backend") {
        terminate(backend(transaction));
    }
    for (int attempt = 0; attempt < 2; ++attempt) {
        const auto lost = thrown<Unavailable>([&] { run_through_pqxx(transaction, "INSERT INTO notes VALUES (1)"); });
        CHECK(lost.facts().transient);
    }
    CHECK(thrown<Unavailable>([&] { transaction.commit(); }).stored() == Stored::no);
    pool.execute(add(2));
    CHECK(stored() == "2");
}

TEST_CASE_FIXTURE(RelayedPool, "a setting made through libpqxx does not pass to the next borrower") {
    transact(pool, {}, [](SystemTransaction& transaction) { run_through_pqxx(transaction, "SET DateStyle = German"); });
    CHECK_CONTAINS(setting(pool, "DateStyle"), "ISO");
}
