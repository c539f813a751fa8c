#include "site.hpp"

#include <holdfast/orm/pqxx.hpp>

#include <set>
#include <utility>

namespace shop {

TEST_CASE("interface: connections, pools, batches and system transactions") {
    testing::TestDatabase plain{"CREATE TABLE boats (id int PRIMARY KEY, name text)"};
    const Timeouts timeouts{.connect = 20s, .statement = 60s, .idle_in_transaction = 1min};
    std::set<Event::Kind> seen;
    std::vector<Value> parameters;
    const auto watch = [&](const Event& event) {
        seen.insert(event.kind);
        if (event.text.ends_with("id <= $1")) {
            parameters.assign(event.parameters.begin(), event.parameters.end());
        }
    };
    Pool pool{plain.url(),
              {.size = 2, .wait = 20s, .timeouts = timeouts, .observer = {.on_event = watch, .with_parameters = true}}};
    CHECK(pool.options().size == 2);

    Connection own{plain.url(), timeouts, Observer{}};
    std::string_view data = "1\tArgo\n";
    CHECK(own.copy_in("COPY boats FROM STDIN", CopySource{[&] { return std::exchange(data, {}); }}) == 1);
    own.execute({.sql = "BEGIN", .parameters = {}, .prepare = false});
    CHECK(own.status() == TransactionStatus::open);
    own.reset();
    CHECK(own.status() == TransactionStatus::idle);

    BorrowedConnection loan = pool.borrow();
    const PoolStatus status = pool.status();
    CHECK(std::vector{status.in_use, status.idle, status.waiting} == std::vector<std::size_t>{1, 0, 0});
    loan.reset();

    const Result inserted = pool.execute(sql("INSERT INTO boats VALUES ($1, $2)", 2, std::nullopt));
    CHECK(inserted.affected() == 1);
    CHECK(inserted.command() == "INSERT 0 1");
    CHECK(inserted.empty());

    struct Boat {
        int id{};
        std::optional<std::string> name{};
    };
    const Batch batch{.statements = {sql("SELECT * FROM boats WHERE id <= $1", 2), {"SHOW app.tenant"}},
                      .options = {.isolation = Isolation::repeatable_read,
                                  .read_only = true,
                                  .settings = Settings{{"app.tenant", "42"}}},
                      .idempotent = true,
                      .keeps_session = true,
                      .afterwards = {}};
    Executor& executor = pool;
    const std::vector<Result> results = executor.run(batch);
    CHECK(results.at(0).size() == 2);
    CHECK(results.at(0).columns() == 2);
    CHECK(results.at(0).cell(0, 1) == "Argo");
    CHECK(results.at(0).as(&Boat::id, &Boat::name).at(1).id == 2);
    CHECK(results.at(1).get<int>() == 42);
    CHECK(parameters == std::vector<Value>{"2"});
    CHECK(seen == std::set{Event::Kind::statement, Event::Kind::round_trip, Event::Kind::borrow});

    Outcome outcome = pool.attempt({.statements = {{"SELECT 1"}, {"INSERT INTO boats VALUES (1)"}}});
    const Failure failure = outcome.failure.value();
    CHECK(outcome.results.size() == 1);
    CHECK(failure.statement == 1);
    CHECK(failure.facts.sqlstate == "23505");
    CHECK_THROWS_AS(std::rethrow_exception(failure.error), ConstraintViolation);
    CHECK_THROWS_AS(std::move(outcome).results_or_throw(), ConstraintViolation);

    SystemTransaction system{pool, {.isolation = Isolation::serializable}};
    CHECK(system.isolation() == Isolation::serializable);
    CHECK_THROWS_AS(system.savepoint([&] { system.execute({"SELECT nonsense"}); }), DatabaseError);
    CHECK(system.attempt({.statements = {{"SELECT nonsense"}}}).failure.has_value());
    system.connection().execute({"INSERT INTO boats VALUES (3)"});
    with_pqxx(system, [](pqxx::transaction_base& work) { work.exec("INSERT INTO boats VALUES (4)"); });
    system.commit();
    CHECK(transact(pool, {.isolation = Isolation::read_uncommitted}, [](SystemTransaction& next) {
              return next.execute({"SELECT count(*) FROM boats"}).get<int>(0, 0);
          }) == 4);
}

template <class... Errors>
constexpr bool are_errors = (std::is_base_of_v<Error, Errors> && ...);

static_assert(std::is_base_of_v<std::runtime_error, Error>);
static_assert(are_errors<NotFound, Conflict, LockDenied, LockLost, AlreadyCommitted, CommitInDoubt, ConstraintViolation,
                         ValueError, Unavailable, UsageError, MigrationError, DatabaseError>);

// Reaching these takes a fault or a race, which the libraries' own tests stage.
static_assert(requires(const Event& event) {
    TransactionStatus::failed;
    TransactionStatus::disconnected;
    LockDenied::Reason::deadlock;
    Event::Kind::lock_wait;
    Event::Kind::conflict;
    std::chrono::nanoseconds{event.duration};
    std::size_t{event.count};
});

TEST_CASE("interface: errors and their facts") {
    testing::TestDatabase plain{"CREATE TABLE boats (id int PRIMARY KEY); INSERT INTO boats VALUES (1)"};
    Pool pool{plain.url()};

    const ErrorFacts twice =
        thrown<ConstraintViolation>([&] { pool.execute({"INSERT INTO boats VALUES (1)"}); }).facts();
    CHECK(twice.stored == Stored::no);
    CHECK_FALSE(twice.transient);
    CHECK(Lines{twice.sqlstate, twice.table, twice.constraint} == Lines{"23505", "boats", "boats_pkey"});
    CHECK_CONTAINS(twice.server_message, "boats_pkey");
    CHECK_CONTAINS(twice.detail, "(id)=(1)");
    CHECK(thrown<Error>([&] { pool.execute({"INSERT INTO boats VALUES (NULL)"}); }).facts().column == "id");
    CHECK(thrown<Error>([&] { pool.execute({"SELECT nonsense"}); }).facts().position == 8);

    Pool hasty{plain.url(), {.size = 1, .wait = 1ms}};
    const BorrowedConnection loan = hasty.borrow();
    CHECK_THROWS_AS(hasty.borrow(), Unavailable);
    CHECK_THROWS_AS(Pool(plain.url(), {.size = 0}), UsageError);
    CHECK(CommitInDoubt{"No answer."}.stored() == Stored::unknown);
}

}  // namespace shop
