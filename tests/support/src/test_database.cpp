#include <holdfast/testing/environment.hpp>
#include <holdfast/testing/test_database.hpp>
#include <holdfast/testing/wait.hpp>

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <exception>

namespace holdfast::testing {
namespace {

std::string create_database(const std::string& server_url) {
    static std::atomic<int> made = 0;
    std::string name = "test_" + std::to_string(getpid()) + "_" + std::to_string(++made);
    PlainConnection{server_url}.run("CREATE DATABASE " + name);
    return name;
}

}  // namespace

std::string test_server_url() {
    return required_variable("HOLDFAST_TEST_URL");
}

TestDatabase::TestDatabase(const std::string& script, const std::string& server_url)
    : TestDatabase{script, server_url, create_database(server_url)} {}

TestDatabase::TestDatabase(const std::string& script, const std::string& server_url, const std::string& name)
    : PlainConnection{server_url + "&dbname=" + name},
      server_url_{server_url},
      name_{name},
      url_{server_url + "&dbname=" + name} {
    run(script);
}

TestDatabase::~TestDatabase() {
    try {
        // The server takes 100 ms to look again if it finds a connection, so this one goes first.
        PlainConnection::operator=(PlainConnection{server_url_});
        run("DROP DATABASE " + name_ + " WITH (FORCE)");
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
