#pragma once

#include <holdfast/orm/value.hpp>

#include <memory>
#include <string>
#include <vector>

struct pg_conn;

namespace holdfast::testing {

/// A connection that does not go through Holdfast: a witness, or the other side of a race. For one thread at a time.
/// A server error is thrown as a `std::runtime_error` whose text starts with the SQLSTATE.
class PlainConnection {
public:
    explicit PlainConnection(const std::string& url);

    /// Runs one or more statements. A transaction that they begin stays open.
    void run(const std::string& script);

    /// The first cell of the answer. Throws if there is no row.
    template <class T = std::string>
    T value(const std::string& query) {
        return from_value<T>(first_cell(query));
    }

    /// Each row of the answer as its cells joined by `|`, with `NULL` for a null.
    std::vector<std::string> rows(const std::string& query);

private:
    Value first_cell(const std::string& query);

    std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
};

}  // namespace holdfast::testing
