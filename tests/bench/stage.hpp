#pragma once

#include <holdfast/testing/postgres_server.hpp>
#include <holdfast/testing/test_database.hpp>

#include <string>

namespace holdfast::bench {

/// The benchmark's own server, with `fsync` on and `synchronous_commit` off, and the size of the run.
/// Beside its private socket it listens on a free port of 127.0.0.1, where it asks for a random password.
class Stage {
public:
    explicit Stage(bool smoke);

    /// `full`, or `tiny` in a run that only checks the results.
    template <class T>
    T sized(T full, T tiny) const {
        return smoke_ ? std::move(tiny) : std::move(full);
    }

    testing::TestDatabase database(const std::string& script) const {
        return testing::TestDatabase{script, server_.url()};
    }

    /// The URL of `database` over TCP. Its own `url()` is that of the Unix socket.
    std::string loopback(const testing::TestDatabase& database) const;

private:
    bool smoke_;
    std::string password_;
    testing::PostgresServer server_;
};

}  // namespace holdfast::bench
