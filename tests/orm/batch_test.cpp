#include "relayed_pool.hpp"

#include <future>

using namespace holdfast;
using namespace holdfast::testing;

TEST_CASE_FIXTURE(RelayedPool, "a batch is one round trip and one transaction, prepared yet or not") {
    for (const int first : {1, 3}) {
        std::vector<Result> results;
        const Batch batch{
            {add(first), {"SELECT txid_current()"}, add(first + 1), {"SELECT txid_current()", {}, false}}};
        CHECK(relay.round_trips_of([&] { results = pool.run(batch); }) == 1);
        REQUIRE(results.size() == 4);
        CHECK(results[0].command() == "INSERT 0 1");
        CHECK(results[2].affected() == 1);
        CHECK(results[1].get<long>() == results[3].get<long>());
    }
    CHECK(stored() == "1,2,3,4");
    CHECK(pool.run({}).empty());
}

TEST_CASE_FIXTURE(RelayedPool, "a failed statement undoes its batch and is pointed out") {
    const Outcome outcome = pool.attempt({{add(1), add(2), add(1), add(3)}});
    REQUIRE(outcome.failure);
    CHECK(outcome.failure->statement == 2U);
    CHECK(outcome.failure->facts.sqlstate == "23505");
    CHECK(outcome.failure->facts.stored == Stored::no);
    CHECK(outcome.results.size() == 2);
    CHECK(stored().empty());
}

TEST_CASE_FIXTURE(RelayedPool, "statements that a failure kept from being prepared work on the same connection later") {
    const int before = backend(pool);
    const Batch batch{{{"SELECT * FROM later"}, add(1), add(2)}};
    CHECK(thrown<DatabaseError>([&] { pool.run(batch); }).facts().sqlstate == "42P01");
    db.run("CREATE TABLE later ()");
    pool.run(batch);
    CHECK(stored() == "1,2");
    CHECK(backend(pool) == before);
}

TEST_CASE_FIXTURE(RelayedPool, "a constraint that fails at COMMIT is a refusal, not a doubt") {
    db.run("ALTER TABLE notes ADD UNIQUE (body) DEFERRABLE INITIALLY DEFERRED");
    const Outcome outcome = pool.attempt({{add(1), add(2)}});
    REQUIRE(outcome.failure);
    CHECK_FALSE(outcome.failure->statement);
    CHECK(outcome.failure->facts.stored == Stored::no);
    CHECK_THROWS_AS(std::rethrow_exception(outcome.failure->error), ConstraintViolation);
    CHECK(stored().empty());
}

TEST_CASE_FIXTURE(RelayedPool, "a batch that overfills the buffers both ways still takes one round trip") {
    const std::string text(8000, 'x');
    const Batch batch{std::vector<Statement>(3000, sql("SELECT $1::text", text))};
    std::vector<Result> results;
    CHECK(relay.round_trips_of([&] { results = pool.run(batch); }) == 1);
    REQUIRE(results.size() == 3000);
    CHECK(results.back().get<std::string>() == text);
}

TEST_CASE_FIXTURE(RelayedPool, "what PostgreSQL cannot take is refused before anything is sent") {
    CHECK(relay.round_trips_of([&] {
        const Batch nul{{add(1), {"SELECT $1", {std::string{"a\0b", 3}}}}, {}, false, true};
        const Outcome outcome = pool.attempt(nul);
        REQUIRE(outcome.failure);
        CHECK(outcome.failure->statement == 1U);
        CHECK_THROWS_AS(std::rethrow_exception(outcome.failure->error), ValueError);
    }) == 0);
    CHECK_THROWS_AS(pool.execute({"SELECT 1", std::vector<Value>(65536)}), UsageError);
    CHECK(stored().empty());
}

TEST_CASE_FIXTURE(RelayedPool, "chores ride in the same trip, and cannot undo the batch") {
    CHECK(relay.round_trips_of([&] { pool.run({.statements = {add(1)}, .afterwards = {add(2)}}); }) == 1);
    CHECK(stored() == "1,2");

    CHECK(pool.run({.statements = {add(3)}, .afterwards = {add(4), add(1)}}).size() == 1);
    CHECK(stored() == "1,2,3");

    CHECK(pool.attempt({.statements = {add(1)}, .afterwards = {add(5)}}).failure);
    CHECK(stored() == "1,2,3");
}

TEST_CASE_FIXTURE(RelayedPool, "a batch runs with its own isolation and settings, whatever the server's default") {
    db.run("ALTER DATABASE " + db.name() + " SET default_transaction_isolation = serializable");
    Pool fresh{db.url()};
    CHECK(setting(fresh, "transaction_isolation") == "read committed");

    const auto results =
        fresh.run({.statements = {{"SHOW transaction_isolation"}, {"SHOW app.tenant"}},
                   .options = {.isolation = Isolation::repeatable_read, .settings = {{"app.tenant", "o'neil"}}},
                   .keeps_session = true});
    CHECK(results[0].get<std::string>() == "repeatable read");
    CHECK(results[1].get<std::string>() == "o'neil");
    CHECK(setting(fresh, "app.tenant").empty());

    CHECK(thrown<DatabaseError>([&] { fresh.run({{add(1)}, {.read_only = true}}); }).facts().sqlstate == "25006");
}

TEST_CASE_FIXTURE(RelayedPool, "a batch that loses a deadlock is sent again") {
    db.run("INSERT INTO notes VALUES (1), (2)");
    PlainConnection rival = db.connect();
    PlainConnection gate = db.connect();
    rival.run("SET deadlock_timeout = '1min'; BEGIN; UPDATE notes SET body = body || 'r' WHERE id = 2");
    gate.run("SELECT pg_advisory_lock(1)");

    const auto mark = [](int id) { return sql("UPDATE notes SET body = body || 'b' WHERE id = $1", id); };
    const Batch batch{{{"SELECT pg_advisory_xact_lock(2)"}, mark(1), {"SELECT pg_advisory_xact_lock(1)"}, mark(2)},
                      {.settings = {{"deadlock_timeout", "10ms"}}}};
    auto sending = std::async(std::launch::async, [&] { pool.run(batch); });
    db.wait_for_blocked(1);
    auto closing_the_cycle = std::async(std::launch::async, [&] {
        rival.run("SELECT pg_advisory_xact_lock(2); UPDATE notes SET body = body || 'r' WHERE id = 1; COMMIT");
    });
    db.wait_for_blocked(2);
    gate.run("SELECT pg_advisory_unlock(1)");
    closing_the_cycle.get();
    sending.get();
    CHECK(db.rows("SELECT body FROM notes") == std::vector<std::string>{"rb", "rb"});
}

TEST_CASE_FIXTURE(RelayedPool, "a write whose answer is lost is in doubt, and is not sent again") {
    std::string expected;
    SUBCASE("cut before COMMIT") {
        relay.cut_before("COMMIT");
    }
    SUBCASE("cut after COMMIT") {
        relay.cut_after("COMMIT");
        expected = "1";
    }
    const auto doubt =
        thrown<CommitInDoubt>([&] { pool.execute({"INSERT INTO notes SELECT count(*) + 1 FROM notes"}); });
    CHECK(doubt.stored() == Stored::unknown);
    CHECK(stored() == expected);
}

TEST_CASE_FIXTURE(RelayedPool, "a read, or an idempotent write, is sent again when its answer is lost") {
    relay.cut_after("COMMIT");
    CHECK(pool.run({{{"SELECT 7"}}, {.read_only = true}}).front().get<int>() == 7);
    relay.cut_before("COMMIT");
    relay.cut_after("COMMIT");
    pool.run({.statements = {{"INSERT INTO notes VALUES (1) ON CONFLICT DO NOTHING"}}, .idempotent = true});
    CHECK(relay.cuts() == 3);
    CHECK(stored() == "1");
}

TEST_CASE_FIXTURE(RelayedPool, "a doubt outlasts whatever goes wrong with the next sending") {
    SUBCASE("the server is gone") {
        relay.cut_after("COMMIT", [&] { relay.refuse(); });
    }
    SUBCASE("the batch trips over its first sending") {
        relay.cut_after("COMMIT");
    }
    Outcome outcome = pool.attempt({.statements = {add(1)}, .idempotent = true});
    REQUIRE(outcome.failure);
    CHECK(outcome.failure->facts.stored == Stored::unknown);
    CHECK(thrown<Error>([&] { std::move(outcome).results_or_throw(); }).stored() == Stored::unknown);
    CHECK(stored() == "1");
}

TEST_CASE_FIXTURE(RelayedPool, "a batch is not sent again without end") {
    for (int cut = 0; cut < 20; ++cut) {
        relay.cut_before("COMMIT");
    }
    CHECK(thrown<Unavailable>([&] { pool.run({{{"SELECT 1"}}, {.read_only = true}}); }).stored() == Stored::no);
    CHECK(relay.cuts() == 5);
}

TEST_CASE_FIXTURE(RelayedPool, "prepared statements survive being forgotten, and a change of their columns") {
    const Statement everything{"SELECT * FROM notes"};
    CHECK(pool.execute(everything).columns() == 2);
    db.run("ALTER TABLE notes ADD extra int");
    CHECK(pool.execute(everything).columns() == 3);
    pool.borrow()->execute({"DEALLOCATE ALL"});
    CHECK(pool.execute(everything).columns() == 3);
}

TEST_CASE_FIXTURE(RelayedPool, "a statement prepared before its column was widened fails no more than once") {
    const Statement wide = sql(add(1).sql, 5'000'000'000);
    pool.execute(add(1));
    db.run("ALTER TABLE notes ALTER id TYPE bigint");
    if (pool.attempt({{wide}}).failure) {
        pool.execute(wide);
    }
    CHECK(stored() == "1,5000000000");
}

TEST_CASE_FIXTURE(RelayedPool, "ever new statements do not pile up on the server") {
    for (int round = 0; round < 15; ++round) {
        Batch batch;
        for (int number = 0; number < 100; ++number) {
            batch.statements.push_back({"SELECT " + std::to_string(round * 100 + number)});
        }
        pool.run(batch);
    }
    CHECK(pool.execute({"SELECT count(*) FROM pg_prepared_statements"}).get<int>() <= 1100);
}
