#include "boats.hpp"

#include <holdfast/testing/postgres_server.hpp>
#include <holdfast/testing/relay.hpp>
#include <holdfast/testing/test.hpp>
#include <holdfast/testing/wait.hpp>

#include <atomic>

namespace holdfast::testing {
namespace {

using namespace std::chrono_literals;

bool reads_on_replica(const Reader& reader) {
    return reader.query({"SELECT pg_is_in_recovery()"}).get<bool>();
}

std::string streamed_name(const Reader& reader) {
    std::string name;
    reader.stream<Boat>(field(&Boat::id) == 1, [&](const Boat& boat) { name = boat.name; });
    return name;
}

/// A database of its own on a primary and a streaming replica, which all these tests share.
struct Replicated {
    struct Servers {
        PostgresServer primary{{.settings = {"autovacuum=off"}}};
        PostgresServer replica{{.replica_of = &primary}};
    };

    static Servers& servers() {
        static Servers shared;
        return shared;
    }

    TestDatabase primary{boats_script, servers().primary.url()};
    std::string replica_url = servers().replica.url() + "&dbname=" + primary.name();

    Replicated() {
        Pool pool{primary.url()};
        install_schema(pool);
        catch_up();
    }

    Database open(std::chrono::milliseconds wait, std::chrono::milliseconds max_lag, Observer observer = {}) const {
        return {primary.url(),
                boats_model(),
                {.pool = {.observer = std::move(observer)}, .replica = {replica_url, wait, max_lag}}};
    }

    static void pause() {
        PlainConnection replica{servers().replica.url()};
        replica.run("SELECT pg_wal_replay_pause()");
        wait_until("replay has paused",
                   [&] { return replica.value("SELECT pg_get_wal_replay_pause_state()") == "paused"; });
    }

    static void unpause() { PlainConnection{servers().replica.url()}.run("SELECT pg_wal_replay_resume()"); }

    void catch_up() {
        unpause();
        PlainConnection replica{servers().replica.url()};
        const std::string reached =
            "SELECT pg_last_wal_replay_lsn() >= '" + primary.value("SELECT pg_current_wal_flush_lsn()") + "'";
        wait_until("the replica has caught up", [&] { return replica.value<bool>(reached); });
    }
};

TEST_CASE_FIXTURE(Replicated, "untracked reads go to the replica, and business transactions to the primary") {
    const Database db = open(30s, 1h);
    CHECK(reads_on_replica(db));
    pause();
    rename_boat(db, 1, "Cleo");

    CHECK(db.read<Boat>(1).name == "Ada");
    CHECK(db.count<Boat>(field(&Boat::name) == "Cleo") == 0);
    CHECK(streamed_name(db) == "Ada");
    const Reader tenant = db.with_settings({{"app.tenant", "7"}});
    CHECK(tenant.query({"SELECT current_setting('app.tenant') || name FROM boats WHERE id = 1"}).get<std::string>() ==
          "7Ada");

    auto tx = db.begin("bob");
    CHECK(tx.read<Boat>(1).name == "Cleo");
    CHECK(tx.count<Boat>(field(&Boat::name) == "Cleo") == 1);
    CHECK_NOTHROW(tx.commit());
}

TEST_CASE_FIXTURE(Replicated, "a read from a fresh replica takes one round trip, and none to the primary") {
    const Relay to_primary{primary.url()};
    const Relay to_replica{replica_url};
    const Database db{to_primary.url(), boats_model(), {.replica = {to_replica.url(), 30s, 1h}}};
    db.read<Boat>(1);
    CHECK(to_primary.round_trips_of([&] { CHECK(to_replica.round_trips_of([&] { db.read<Boat>(1); }) == 1); }) == 0);
}

TEST_CASE_FIXTURE(Replicated, "a token's reader waits for the replica to replay the commit") {
    std::atomic<int> polls_until_replay = -1;
    const Database db = open(30s, 1h, {[&](const Event& event) {
                                 if (contains(event.text, "pg_last_wal_replay_lsn") && --polls_until_replay == 0) {
                                     unpause();
                                 }
                             }});
    db.read<Boat>(1);
    pause();
    rename_boat(db, 1, "Cleo");
    const Reader own = db.seeing(CommitToken{db.commit_token().str()});
    rename_boat(db, 2, "Dot");  // so that all that the token covers is flushed
    polls_until_replay = 3;
    CHECK(own.read<Boat>(1).name == "Cleo");
    CHECK(reads_on_replica(own));
}

TEST_CASE_FIXTURE(Replicated, "a token's reader turns to the primary while the replica stays behind") {
    const Database db = open(10ms, 1h);
    wait_until("the replica serves reads", [&] { return reads_on_replica(db); });
    pause();
    auto tx = db.begin("ann", {.settings = {{"synchronous_commit", "off"}}});
    tx.edit<Boat>(1).name = "Cleo";
    tx.commit();
    const Reader own = db.seeing(db.commit_token());
    CHECK(own.read<Boat>(1).name == "Cleo");
    CHECK(streamed_name(own) == "Cleo");
    CHECK(db.read<Boat>(1).name == "Ada");
}

TEST_CASE_FIXTURE(Replicated, "a replica that lags past the bound gives way, and is used again once it has caught up") {
    const Database db = open(10ms, 0ms);
    wait_until("the replica serves reads", [&] { return reads_on_replica(db); });
    pause();
    rename_boat(db, 1, "Cleo");
    CHECK(db.read<Boat>(1).name == "Cleo");
    CHECK(streamed_name(db) == "Cleo");
    catch_up();
    wait_until("the replica serves reads again", [&] { return reads_on_replica(db); });
}

TEST_CASE_FIXTURE(Replicated, "a replica that is down gives way, and is used again once it is back") {
    const Database db = open(30s, 1h);
    const Database streaming = open(30s, 1h);
    REQUIRE(reads_on_replica(db));
    REQUIRE(reads_on_replica(streaming));
    servers().replica.stop();
    CHECK(db.read<Boat>(1).name == "Ada");
    CHECK(streamed_name(streaming) == "Ada");
    CHECK(open(30s, 1h).count<Boat>() == 2);
    servers().replica.start();
    wait_until("the replica serves reads again", [&] { return reads_on_replica(db); });
}

TEST_CASE_FIXTURE(Replicated, "a replica that does not answer holds up one read, not each") {
    Relay relay{replica_url};
    relay.silence();
    const Database db{primary.url(), boats_model(), {.replica = {relay.url()}}};
    CHECK(relay.round_trips_of([&] { CHECK(db.count<Boat>() == 2); }) > 0);
    CHECK(relay.round_trips_of([&] {
        for (int read = 0; read < 5; ++read) {
            CHECK(db.count<Boat>() == 2);
        }
    }) == 0);
}

TEST_CASE_FIXTURE(Replicated, "a server that follows nobody is not taken for a replica") {
    const TestDatabase stranger{"CREATE TABLE boats (id bigint, name text, berth int, version int)"};
    const Database db{primary.url(), boats_model(), {.replica = {stranger.url()}}};
    CHECK(db.count<Boat>() == 2);
}

TEST_CASE_FIXTURE(Replicated, "a query that only the replica refuses runs on the primary, and a wrong one fails") {
    const Database db = open(30s, 1h);
    db.read<Boat>(1);
    pause();
    primary.run("CREATE TABLE docks AS SELECT 5 AS id");
    CHECK(db.query({"SELECT id FROM docks"}).get<int>() == 5);
    CHECK(thrown<DatabaseError>([&] { db.query({"SELECT FROM nowhere"}); }).facts().sqlstate == "42P01");
    CHECK(reads_on_replica(db));
}

TEST_CASE_FIXTURE(Replicated, "a read-only application runs directly on a standby") {
    const Database standby{replica_url, boats_model()};
    CHECK(streamed_name(standby) == "Ada");

    auto report = standby.begin("ann");
    CHECK(report.select<Boat>().size() == 2);
    CHECK(report.find<Boat>(9) == nullptr);
    CHECK_NOTHROW(report.commit());

    auto stale = standby.begin("ann");
    stale.read<Boat>(1);
    const CommitToken before = standby.commit_token();
    rename_boat(Database{primary.url(), boats_model()}, 1, "Cleo");
    catch_up();
    CHECK(thrown<Conflict>([&] { stale.commit(); }).stale().size() == 1);
    CHECK(standby.commit_token() > before);

    auto writer = standby.begin("ann");
    writer.edit<Boat>(1).name = "Dot";
    const auto refusal = thrown<DatabaseError>([&] { writer.commit(); });
    CHECK(refusal.stored() == Stored::no);
    CHECK_CONTAINS(refusal.what(), "read");
}

TEST_CASE("without a replica a token's reader reads the primary") {
    const TestDatabase primary{boats_script};
    const Database db{primary.url(), boats_model()};
    const CommitToken before = db.commit_token();
    rename_boat(db, 1, "Cleo");
    CHECK(db.commit_token() > before);
    CHECK(db.seeing(db.commit_token()).read<Boat>(1).name == "Cleo");
}

TEST_CASE("a commit token survives a form, and other text is refused") {
    CHECK(CommitToken{" 00000001000000AB\r\n"}.str() == "00000001000000ab");
    for (const char* text :
         {"", "  ", "1000000ab", "0/1000000ab", "-0000001000000ab", "00000001000000abc", "00000001000000ag"}) {
        CHECK_THROWS_AS(CommitToken{text}, ValueError);
    }
}

}  // namespace
}  // namespace holdfast::testing
