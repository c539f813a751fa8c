#include <holdfast/testing/temporary_folder.hpp>

#include "relayed_pool.hpp"

#include <stdexcept>

using namespace holdfast;
using namespace holdfast::testing;
using namespace std::chrono_literals;

namespace {

CopySource pieces(std::vector<std::string> texts) {
    return [all = std::move(texts), next = std::size_t{0}]() mutable {
        return next < all.size() ? std::string_view{all[next++]} : std::string_view{};
    };
}

}  // namespace

TEST_CASE_FIXTURE(RelayedPool, "a server error has the class that fits it, and its facts as fields") {
    pool.execute(add(4711));
    const auto duplicate = thrown<ConstraintViolation>([&] { pool.execute(add(4711)); });
    CHECK(duplicate.facts().sqlstate == "23505");
    CHECK(duplicate.facts().table == "notes");
    CHECK(duplicate.facts().constraint == "notes_pkey");
    CHECK(duplicate.stored() == Stored::no);
    CHECK_FALSE(duplicate.facts().transient);
    CHECK_CONTAINS(duplicate.facts().detail, "4711");
    CHECK_FALSE(contains(duplicate.what(), "4711"));

    CHECK(thrown<ConstraintViolation>([&] { pool.execute({"UPDATE notes SET body = NULL"}); }).facts().column ==
          "body");
    CHECK(thrown<ValueError>([&] { pool.execute(sql("SELECT $1::smallint", 40000)); }).facts().sqlstate == "22003");
    CHECK(thrown<DatabaseError>([&] { pool.execute({"SELECT nothing FROM notes"}); }).facts().position == 8);
    CHECK_THROWS_AS(pool.execute({"SELECT 1; SELECT 2"}), DatabaseError);

    db.run("BEGIN; LOCK notes");
    CHECK(thrown<Unavailable>([&] { pool.execute({"LOCK notes NOWAIT"}); }).facts().sqlstate == "55P03");
}

TEST_CASE_FIXTURE(RelayedPool, "a result refuses cells and shapes that it does not have") {
    struct Note {
        int id = 0;
        std::optional<std::string> body{};
    };
    const Result result = pool.execute({"SELECT * FROM (VALUES (1, ''), (2, NULL)) AS t (id, body)"});
    const std::vector<Note> notes = result.as(&Note::id, &Note::body);
    REQUIRE(notes.size() == 2);
    CHECK(notes[0].body == "");
    CHECK(notes[1].id == 2);
    CHECK_FALSE(notes[1].body);
    CHECK_THROWS_AS(result.as(&Note::id), UsageError);
    CHECK_THROWS_AS(result.cell(2, 0), UsageError);
    CHECK_THROWS_AS(result.cell(0, 2), UsageError);
    CHECK(thrown<ValueError>([&] { result.get<std::string>(1, 1); }).facts().column == "body");
}

TEST_CASE_FIXTURE(RelayedPool, "a quoted name stays one name") {
    const std::string name = "My \"odd\"; name";
    pool.execute({"CREATE TABLE " + quote_identifier(name) + " ()"});
    CHECK(db.value("SELECT relname FROM pg_class WHERE relname LIKE 'My %'") == name);
    CHECK_NOTHROW(quote_identifier(std::string(63, 'x')));
    CHECK_THROWS_AS(quote_identifier(std::string(64, 'x')), UsageError);
    CHECK_THROWS_AS(quote_identifier(""), UsageError);
    CHECK_THROWS_AS(quote_identifier(std::string{"a\0b", 3}), UsageError);
}

TEST_CASE("no error shows a password, however the URL is mistyped") {
    const TemporaryFolder no_server;
    const std::string query = "?host=" + no_server.path();
    const std::string keyword = "host=" + no_server.path();
    for (const std::string& url :
         {"postgresql://ann:sesame@/shop" + query, "postgresql://ann:sesame%zz@/shop" + query,
          "postgresql://ann:open@sesame@/shop" + query, "postgresql://ann:sesame/open@/shop" + query,
          "postgresql://ann:sesame/op?en@/shop" + query, "postgres:/ann:sesame@/shop" + query,
          "postgresql://ann:sesame@[/shop" + query, "postgresql:///shop" + query + "&password=open&sesame",
          keyword + " password=sesame", keyword + " password=open sesame", keyword + " password='sesame",
          test_server_url() + "&password=sesame&user=nobody_at_all"}) {
        CAPTURE(url);
        const auto error = thrown<Error>([&] { Connection{url}.status(); });
        CHECK_FALSE(contains(error.what() + error.facts().server_message + error.facts().detail, "sesame"));
    }
    CHECK_THROWS_AS(Connection{keyword + " password='sesame"}, UsageError);
    CHECK_CONTAINS(thrown<Unavailable>([&] { Connection{keyword}.status(); }).what(), no_server.path());
}

TEST_CASE("a statement that waits too long is cancelled by the server") {
    RelayedPool timed{{.timeouts = {.statement = 500ms}}};
    timed.db.run("BEGIN; LOCK notes");
    const auto error = thrown<Unavailable>([&] { timed.pool.execute(RelayedPool::add(1)); });
    CHECK(error.facts().sqlstate == "57014");
    CHECK(error.stored() == Stored::no);
}

TEST_CASE("a transaction that is left idle is ended by the server") {
    RelayedPool timed{{.timeouts = {.idle_in_transaction = 300ms}}};
    SystemTransaction transaction{timed.pool};
    transaction.execute(RelayedPool::add(1));
    timed.db.run("SET lock_timeout = '30s'; INSERT INTO notes VALUES (1)");
    CHECK_THROWS_AS(transaction.execute(RelayedPool::add(2)), Unavailable);
}

TEST_CASE("a silent server is given up on") {
    RelayedPool timed{{.timeouts = {.connect = 2s, .statement = 500ms}}};
    timed.relay.silence();
    CHECK(thrown<CommitInDoubt>([&] { timed.pool.execute(RelayedPool::add(1)); }).stored() == Stored::unknown);
    CHECK_CONTAINS(thrown<Unavailable>([&] { timed.pool.borrow(); }).what(), "timeout");
    timed.relay.silence(false);
    timed.pool.execute(RelayedPool::add(2));
    CHECK(timed.stored() == "1,2");
}

TEST_CASE_FIXTURE(RelayedPool, "COPY takes pieces of any size, inside the transaction") {
    SystemTransaction transaction{pool};
    const std::string big(1'000'000, 'x');
    CHECK(transaction.connection().copy_in("COPY notes FROM STDIN", pieces({"1\ta\n2", "\t" + big + "\n"})) == 2);
    CHECK(stored().empty());
    transaction.commit();
    CHECK(db.rows("SELECT id, length(body) FROM notes ORDER BY id") == std::vector<std::string>{"1|1", "2|1000000"});
}

TEST_CASE_FIXTURE(RelayedPool, "a COPY that fails stores nothing and leaves the connection usable") {
    const BorrowedConnection loan = pool.borrow();
    const std::string copy = "COPY notes (id) FROM STDIN";
    CHECK_THROWS_AS(loan->copy_in(copy, pieces({"1\n", "two\n", std::string(2'000'000, '\n')})), ValueError);
    CHECK_THROWS_AS(loan->copy_in("COPY missing FROM STDIN", pieces({})), DatabaseError);
    bool begun = false;
    const CopySource failing = [&]() -> std::string_view {
        return std::exchange(begun, true) ? throw std::range_error{"the source's own"} : "1\n";
    };
    CHECK_THROWS_AS(loan->copy_in(copy, failing), std::range_error);
    CHECK(loan->copy_in(copy, pieces({"3\n"})) == 1);
    CHECK(stored() == "3");
}

TEST_CASE_FIXTURE(RelayedPool, "COPY by the wrong call is refused, and costs the pool nothing") {
    CHECK_THROWS_AS(pool.execute({"COPY notes FROM STDIN"}), UsageError);
    CHECK_THROWS_AS(pool.execute({"COPY notes TO STDOUT"}), UsageError);
    CHECK_THROWS_AS(pool.borrow()->copy_in("COPY notes TO STDOUT", pieces({})), UsageError);
    pool.execute(add(1));
    CHECK(pool.status().in_use == 0);
    CHECK(stored() == "1");
}

TEST_CASE_FIXTURE(RelayedPool, "a write outside a transaction whose answer is lost is in doubt") {
    relay.cut_after("INSERT");
    CHECK(thrown<Error>([&] { pool.borrow()->execute(add(1)); }).stored() == Stored::unknown);
    CHECK(stored() == "1");
}

TEST_CASE("the observer sees statements, trips and loans, and values only on request") {
    bool with_parameters = false;
    SUBCASE("by default") {}
    SUBCASE("on request") {
        with_parameters = true;
    }
    std::vector<std::string> seen;
    const auto record = [&](const Event& event) {
        if (event.kind == Event::Kind::borrow) {
            seen.push_back("in use: " + std::to_string(event.count));
        } else if (event.kind == Event::Kind::round_trip && event.duration > 0ns) {
            seen.push_back("trip " + std::string{event.text});
        } else if (event.text.starts_with("INSERT")) {
            seen.push_back("insert " + (event.parameters.empty() ? "?" : event.parameters.front().value()));
        }
        throw std::runtime_error{"the log is full"};
    };
    RelayedPool observed{{.observer = {record, with_parameters}}};
    seen.clear();
    observed.pool.execute(RelayedPool::add(7));
    CHECK(seen == std::vector<std::string>{"in use: 1", with_parameters ? "insert 7" : "insert ?", "trip "});
    seen.clear();
    CHECK_THROWS_AS(observed.pool.execute(RelayedPool::add(7)), ConstraintViolation);
    CHECK(seen.at(2) == "trip 23505");
}
