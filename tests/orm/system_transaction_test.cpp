#include "relayed_pool.hpp"

#include <stdexcept>

using namespace holdfast;
using namespace holdfast::testing;

TEST_CASE_FIXTURE(RelayedPool, "a system transaction stores its work only at commit") {
    SystemTransaction{pool}.execute(add(1));
    SystemTransaction transaction{pool};
    transaction.execute(add(2));
    CHECK(stored().empty());
    transaction.commit();
    CHECK(stored() == "2");
    CHECK(pool.status().in_use == 0);
    CHECK_THROWS_AS(transaction.execute(add(3)), UsageError);
    CHECK_THROWS_AS(transaction.commit(), UsageError);
}

TEST_CASE_FIXTURE(RelayedPool, "each isolation level sees what PostgreSQL promises for it") {
    struct Level {
        Isolation isolation;
        std::string name;
        int rows_seen_later;
    };
    for (const Level& level :
         {Level{Isolation::read_uncommitted, "read uncommitted", 1},
          Level{Isolation::read_committed, "read committed", 1},
          Level{Isolation::repeatable_read, "repeatable read", 0}, Level{Isolation::serializable, "serializable", 0}}) {
        for (const bool read_only : {false, true}) {
            db.run("DELETE FROM notes");
            SystemTransaction transaction{pool, {level.isolation, read_only}};
            CHECK(transaction.isolation() == level.isolation);
            CHECK(setting(transaction, "transaction_isolation") == level.name);
            db.run("INSERT INTO notes VALUES (1)");
            CHECK(transaction.execute({"SELECT count(*) FROM notes"}).get<int>() == level.rows_seen_later);
            CHECK(transaction.attempt({{add(2)}}).failure.value_or(Failure{}).facts.sqlstate ==
                  (read_only ? "25006" : ""));
        }
    }
}

TEST_CASE_FIXTURE(RelayedPool, "a commit after a swallowed error is reported as failed") {
    SystemTransaction transaction{pool};
    transaction.execute(add(1));
    CHECK_THROWS_AS(transaction.execute({"SELECT 1/0"}), ValueError);
    const auto error = thrown<DatabaseError>([&] { transaction.commit(); });
    CHECK(error.stored() == Stored::no);
    CHECK_CONTAINS(error.what(), "rolled back");
    CHECK(stored().empty());
}

TEST_CASE_FIXTURE(RelayedPool, "a commit after the user's own ROLLBACK is not taken for a success") {
    SystemTransaction transaction{pool};
    transaction.execute(add(1));
    transaction.execute({"ROLLBACK"});
    CHECK_THROWS_AS(transaction.commit(), UsageError);
}

TEST_CASE_FIXTURE(RelayedPool, "savepoints nest, and undo only their own work") {
    SystemTransaction transaction{pool};
    transaction.savepoint([&] {
        transaction.execute(add(1));
        thrown<ConstraintViolation>([&] {
            transaction.savepoint([&] {
                transaction.execute(add(2));
                transaction.execute(add(1));
            });
        });
        transaction.execute(add(3));
    });
    thrown<std::range_error>([&] {
        transaction.savepoint([&] {
            transaction.execute(add(4));
            transaction.savepoint([&] { transaction.execute(add(5)); });
            throw std::range_error{"the user's own"};
        });
    });
    thrown<DatabaseError>([&] {
        transaction.savepoint([&] {
            transaction.execute(add(6));
            transaction.execute({"SET LOCAL search_path = pg_catalog"});
            CHECK_THROWS(transaction.execute({"SELECT 1/0"}));
        });
    });
    transaction.commit();
    CHECK(stored() == "1,3");
}

TEST_CASE_FIXTURE(RelayedPool, "a batch inside a system transaction fails alone") {
    SystemTransaction transaction{pool};
    CHECK(relay.round_trips_of([&] { transaction.run({{add(1), add(2)}}); }) == 1);
    const Outcome outcome = transaction.attempt({{add(3), add(1)}});
    REQUIRE(outcome.failure);
    CHECK(outcome.failure->statement == 1U);
    CHECK(stored().empty());
    transaction.commit();
    CHECK(stored() == "1,2");
}

TEST_CASE_FIXTURE(RelayedPool, "transact runs again after a serialization failure, and returns the last result") {
    db.run("INSERT INTO notes VALUES (1, 'a')");
    int runs = 0;
    const std::string seen = transact(pool, {Isolation::repeatable_read}, [&](SystemTransaction& transaction) {
        auto body = transaction.execute({"SELECT body FROM notes"}).get<std::string>();
        if (++runs < 3) {
            db.run("UPDATE notes SET body = body || 'b'");
        }
        transaction.execute(sql("UPDATE notes SET body = $1", body + "c"));
        return body;
    });
    CHECK(runs == 3);
    CHECK(seen == "abb");
    CHECK(db.value("SELECT body FROM notes") == "abbc");
}

TEST_CASE_FIXTURE(RelayedPool, "transact runs again when write skew is found at COMMIT") {
    PlainConnection rival = db.connect();
    int runs = 0;
    transact(pool, {Isolation::serializable}, [&](SystemTransaction& transaction) {
        transaction.execute({"INSERT INTO notes SELECT 1 WHERE NOT EXISTS (SELECT FROM notes)"});
        if (++runs == 1) {
            rival.run(
                "BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO notes SELECT 2 WHERE NOT EXISTS (SELECT FROM notes); "
                "COMMIT");
        }
    });
    CHECK(runs == 2);
    CHECK(stored() == "2");
}

TEST_CASE_FIXTURE(RelayedPool, "transact gives up after ten runs, and at once on an error that would recur") {
    int runs = 0;
    const auto raise = [&](const std::string& sqlstate) {
        runs = 0;
        transact(pool, {}, [&](SystemTransaction& transaction) {
            ++runs;
            transaction.execute({"DO $$ BEGIN RAISE SQLSTATE '" + sqlstate + "'; END $$"});
        });
    };
    CHECK(thrown<Unavailable>([&] { raise("40P01"); }).facts().transient);
    CHECK(runs == 10);
    CHECK_THROWS_AS(raise("23505"), ConstraintViolation);
    CHECK(runs == 1);
}

TEST_CASE_FIXTURE(RelayedPool, "transact runs again when the connection is lost before COMMIT") {
    bool killed = true;
    SUBCASE("at BEGIN") {
        relay.cut_before("BEGIN");
    }
    SUBCASE("at a statement") {
        relay.cut_after("INSERT");
    }
    SUBCASE("by the end of its backend") {
        killed = false;
    }
    transact(pool, {}, [&](SystemTransaction& transaction) {
        if (!std::exchange(killed, true)) {
            terminate(backend(transaction));
        }
        transaction.savepoint([&] { transaction.execute(add(1)); });
    });
    CHECK(stored() == "1");
}

TEST_CASE_FIXTURE(RelayedPool, "a COMMIT with no answer is in doubt, and transact does not run again") {
    int runs = 0;
    const auto check_doubt = [&] {
        const auto doubt = thrown<CommitInDoubt>(
            [&] { transact(pool, {}, [&](SystemTransaction& transaction) { transaction.execute(add(++runs)); }); });
        CHECK(doubt.stored() == Stored::unknown);
        CHECK(runs == 1);
    };
    SUBCASE("it never arrived") {
        relay.cut_before("COMMIT");
        check_doubt();
        CHECK(stored().empty());
    }
    SUBCASE("its answer was lost") {
        relay.cut_after("COMMIT");
        check_doubt();
        CHECK(stored() == "1");
    }
    SUBCASE("it is still on its way") {
        relay.hold_back("COMMIT");
        check_doubt();
        CHECK(stored().empty());
        relay.deliver_held();
        CHECK(stored() == "1");
    }
}

TEST_CASE_FIXTURE(RelayedPool, "a commit that could not even be sent is known to have stored nothing") {
    SystemTransaction transaction{pool};
    relay.cut_after("INSERT");
    CHECK_THROWS_AS(transaction.execute(add(1)), Unavailable);
    CHECK(thrown<Unavailable>([&] { transaction.commit(); }).stored() == Stored::no);
    CHECK(stored().empty());
}
