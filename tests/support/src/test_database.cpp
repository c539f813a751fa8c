#include <holdfast/testing/environment.hpp>
#include <holdfast/testing/test_database.hpp>
#include <holdfast/testing/wait.hpp>

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

namespace holdfast::testing {
namespace {

constexpr const char* wipe = R"(
    DO $$ DECLARE name text; BEGIN
        FOR name IN SELECT evtname FROM pg_event_trigger LOOP
            EXECUTE format('DROP EVENT TRIGGER %I', name);
        END LOOP;
        FOR name IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)' LOOP
            EXECUTE format('DROP SCHEMA IF EXISTS %I CASCADE', name);
        END LOOP;
    END $$;
    SELECT lo_unlink(oid) FROM pg_largeobject_metadata;
    CREATE SCHEMA public AUTHORIZATION pg_database_owner;
    GRANT USAGE ON SCHEMA public TO PUBLIC;
    SELECT pg_stat_reset())";

/// Databases that earlier tests have left on the tests' common server. Wiping one costs less than making one.
class Spares {
public:
    std::optional<std::string> take() {
        const std::scoped_lock lock{mutex_};
        if (names_.empty() || getpid() != owner_) {
            return std::nullopt;
        }
        std::string name = std::move(names_.back());
        names_.pop_back();
        return name;
    }

    void add(std::string name) {
        const std::scoped_lock lock{mutex_};
        names_.push_back(std::move(name));
    }

private:
    pid_t owner_ = getpid();  // A forked child must not take what its parent will.
    std::mutex mutex_;
    std::vector<std::string> names_;
};

Spares& spares() {
    static Spares spares;
    return spares;
}

std::string new_name() {
    static std::atomic<int> made = 0;
    return "test_" + std::to_string(getpid()) + "_" + std::to_string(++made);
}

/// Keeps the database as a spare, under a name that none of its clients knows. False if it is not fit for that.
bool set_aside(PlainConnection& server, const std::string& name) {
    // The wipe does not undo what concerns roles.
    const bool plain = server.value<bool>(
        "SELECT datacl IS NULL AND NOT EXISTS (SELECT FROM pg_shdepend WHERE dbid = d.oid) "
        "AND NOT EXISTS (SELECT FROM pg_db_role_setting WHERE setdatabase = d.oid AND setrole <> 0) "
        "FROM pg_database d WHERE datname = '" +
        name + "'");
    if (!plain) {
        return false;
    }
    const std::string alter = "ALTER DATABASE " + name;
    server.run(alter + " ALLOW_CONNECTIONS false");
    wait_until("the clients of " + name + " have gone", [&] {
        return server.rows("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '" + name + "'")
            .empty();
    });
    const std::string spare = new_name();
    server.run(alter + " RESET ALL;" + alter + " ALLOW_CONNECTIONS true CONNECTION LIMIT -1;" + alter + " RENAME TO " +
               spare);
    spares().add(spare);
    return true;
}

}  // namespace

std::string test_server_url() {
    return required_variable("HOLDFAST_TEST_URL");
}

TestDatabase::Obtained TestDatabase::obtain(const std::string& server_url) {
    if (const auto spare = server_url == test_server_url() ? spares().take() : std::nullopt) {
        return {.name = *spare, .used = true};
    }
    std::string name = new_name();
    PlainConnection{server_url}.run("CREATE DATABASE " + name);
    return {.name = std::move(name), .used = false};
}

TestDatabase::TestDatabase(const std::string& script, const std::string& server_url)
    : TestDatabase{script, server_url, obtain(server_url)} {}

TestDatabase::TestDatabase(const std::string& script, const std::string& server_url, const Obtained& database)
    : PlainConnection{server_url + "&dbname=" + database.name},
      server_url_{server_url},
      name_{database.name},
      url_{server_url + "&dbname=" + database.name} {
    if (database.used) {
        run(wipe);
    }
    run(script);
}

TestDatabase::~TestDatabase() {
    try {
        // The server takes 100 ms to look again if it finds a connection, so this one goes first.
        PlainConnection::operator=(PlainConnection{server_url_});
        if (server_url_ != test_server_url() || !set_aside(*this, name_)) {
            run("DROP DATABASE " + name_ + " WITH (FORCE)");
        }
    } catch (const std::exception& error) {
        static_cast<void>(std::fprintf(stderr, "Could not drop %s: %s\n", name_.c_str(), error.what()));
    }
}

void TestDatabase::wait_for_blocked(int count) {
    // Unlike a wait event, pg_blocking_pids stops showing a waiter the moment that its lock is granted.
    const std::string enough =
        "SELECT pg_stat_clear_snapshot(); SELECT count(*) >= " + std::to_string(count) +
        " FROM pg_stat_activity WHERE datname = current_database() AND pg_blocking_pids(pid) <> '{}'";
    wait_until(std::to_string(count) + " backends wait for a lock", [&] { return rows(enough).front() == "t"; });
}

}  // namespace holdfast::testing
