#pragma once

#include <holdfast/orm/system_transaction.hpp>
#include <holdfast/testing/relay.hpp>
#include <holdfast/testing/test.hpp>

#include <string>
#include <vector>

namespace holdfast::testing {

/// A table of notes, and a pool that reaches it through a relay. One connection is already open.
struct RelayedPool {
    explicit RelayedPool(const PoolOptions& options = {}) : pool{relay.url(), options} { pool.borrow(); }

    static Statement add(int id) { return sql("INSERT INTO notes (id) VALUES ($1)", id); }

    /// The ids that are committed, such as "1,2".
    std::string stored() { return db.value("SELECT coalesce(string_agg(id::text, ',' ORDER BY id), '') FROM notes"); }

    static int backend(Executor& executor) { return executor.execute({"SELECT pg_backend_pid()"}).get<int>(); }

    static std::string setting(Executor& executor, const std::string& name) {
        return executor.execute(sql("SELECT current_setting($1)", name)).get<std::string>();
    }

    /// Returns once the backend has ended.
    void terminate(int pid) { db.run("SELECT pg_terminate_backend(" + std::to_string(pid) + ", 60000)"); }

    TestDatabase db{"CREATE TABLE notes (id int PRIMARY KEY, body text NOT NULL DEFAULT '')"};
    Relay relay{db.url()};
    Pool pool;
};

}  // namespace holdfast::testing
