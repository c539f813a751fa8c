#pragma once

#include <holdfast/testing/child_process.hpp>
#include <holdfast/testing/temporary_folder.hpp>

#include <future>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace holdfast::testing {

/// A private cluster, for a test that stops, crashes or configures its server.
class PostgresServer {
public:
    struct Options {
        std::vector<std::string> settings{};         ///< Each as `name=value`. `fsync` is off unless set here.
        const PostgresServer* replica_of = nullptr;  ///< Makes it a streaming standby of that server.
        int port = 5432;
        std::string access_rules{};  ///< Instead of a pg_hba.conf that trusts everyone.
    };

    /// Starts it.
    PostgresServer() : PostgresServer{Options{}} {}
    explicit PostgresServer(Options options);
    PostgresServer(const PostgresServer&) = delete;
    PostgresServer& operator=(const PostgresServer&) = delete;
    ~PostgresServer();

    /// The URL of its database `postgres`. `TestDatabase{script, server.url()}` makes another.
    std::string url() const;

    /// The folder of its socket, which is libpq's `host`.
    const std::string& host() const noexcept { return folder_.path(); }

    /// Returns once it takes connections.
    void start();

    /// A clean shutdown that ends open sessions.
    void stop();

    /// Ends it with no checkpoint, so that the next start must recover from the log.
    void crash();

    void restart();

    /// Turns a standby into a primary, and returns once it takes writes.
    void promote() const;

    /// What it has logged since it last started.
    std::string log() const;

private:
    void end(int signal);

    std::vector<std::string> settings_;
    std::string port_;
    TemporaryFolder folder_;
    std::optional<ChildProcess> process_;
    std::promise<void> ended_;
    std::thread parent_;  // A child dies with the thread that forked it, and the caller's thread may be short-lived.
};

/// The path of one of PostgreSQL's programs, such as `psql`.
std::string postgres_program(const std::string& name);

}  // namespace holdfast::testing
