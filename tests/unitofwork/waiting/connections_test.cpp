#include "overlap.hpp"

#include <holdfast/orm/pqxx.hpp>
#include <holdfast/testing/child_process.hpp>

namespace holdfast::testing {
namespace {

TEST_CASE_FIXTURE(Shop, "a read survives a migration that has outdated it on every connection of the pool") {
    const Statement read{"SELECT name FROM customers WHERE id = 7"};
    {
        std::vector<BorrowedConnection> all;
        while (all.size() < db.pool().options().size) {
            all.emplace_back(db.pool().borrow())->execute(read);
        }
    }
    server.run("ALTER TABLE customers ALTER name TYPE varchar(50)");
    for (int time = 0; time < 12; ++time) {
        CHECK(db.query(read).get<std::string>() == "Ada");
    }
}

TEST_CASE("nothing that the server says goes to the application's standard error") {
    TestDatabase server;
    server.run("ALTER DATABASE " + server.name() +
               " SET default_text_search_config = 'none.such'");  // a warning at each start
    ChildProcess child{[url = server.url()] {
        Pool pool{url};
        const auto end_others = [&] {
            PlainConnection{url + "&options=-c%20client_min_messages%3Derror"}.run(
                "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = 'holdfast' AND "
                "datname = current_database()");
        };
        pool.execute({"DO $$ BEGIN RAISE WARNING 'hush'; END $$"});
        end_others();
        SystemTransaction transaction{pool};
        with_pqxx(transaction,
                  [](pqxx::transaction_base& own) { own.exec("DO $$ BEGIN RAISE WARNING 'hush'; END $$"); });
        end_others();
        thrown<Error>([&] { with_pqxx(transaction, [](pqxx::transaction_base& own) { own.exec("SELECT 1"); }); });
        const BorrowedConnection connection = pool.borrow();
        end_others();
        thrown<Error>([&] { connection->execute({"SELECT 1"}); });
    }};
    CHECK(child.wait() == 0);
    CHECK(child.errors() == "");
}

}  // namespace
}  // namespace holdfast::testing
