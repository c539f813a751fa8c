#include "guarded.hpp"

#include <future>

namespace holdfast::testing {
namespace {

struct Keyed {
    std::string key{};
    std::string second{};
};

/// Orders with no version, whose lock is their customer's.
Model owned_orders() {
    Model model;
    model.entity<Customer>("customers").key(&Customer::id, "id").version("version");
    model.entity<Order>("orders")
        .key(&Order::id, "id")
        .column(&Order::customer_id, "customer_id")
        .column(&Order::note, "note")
        .locked_by<Customer>(&Order::customer_id)
        .children(&Order::lines, "order_lines", "order_id",
                  [](auto& line) { line.key(&Line::id, "id").column(&Line::quantity, "quantity"); });
    return model;
}

/// Runs `work` until it has to wait, then commits `other`, and returns what comes of the work.
template <class Work>
auto after_waiting_for(PlainConnection& other, TestDatabase& server, const Work& work) {
    auto waiter = std::async(std::launch::async, work);
    CHECK_NOTHROW(server.wait_for_blocked());
    other.run("COMMIT");
    return waiter.get();
}

}  // namespace

TEST_CASE_FIXTURE(Guarded, "other writers are refused under a live offline lock, and only there") {
    auto holder = db.begin("martin");
    holder.lock<Order>(42);
    for (const std::string script :
         {"UPDATE orders SET note = 'x'", "UPDATE order_lines SET order_id = 42 WHERE id = 1",
          "UPDATE order_lines SET order_id = 41", "INSERT INTO line_remarks VALUES (9, 3, 'x')",
          "DELETE FROM line_remarks", "TRUNCATE line_remarks", "TRUNCATE orders, order_lines, line_remarks"}) {
        CHECK_MESSAGE(outcome(server, script) == locked_out, script);
    }
    CHECK_CONTAINS(thrown<std::runtime_error>([&] { server.run("DELETE FROM line_remarks"); }).what(),
                   "cannot write public.orders/42: martin holds its offline lock until");
    CHECK(outcome(server, "UPDATE order_lines SET quantity = 9 WHERE order_id = 41; TRUNCATE products") == "done");
    server.run("UPDATE holdfast.locks SET expires_at = now()");
    CHECK(outcome(server, "DELETE FROM line_remarks") == "done");
}

TEST_CASE("a cascade from a removed root is checked at the root") {
    Guarded shop{shop_model(),
                 "ALTER TABLE order_lines DROP CONSTRAINT order_lines_order_id_fkey, "
                 "ADD FOREIGN KEY (order_id) REFERENCES orders ON DELETE CASCADE; DELETE FROM line_remarks"};
    auto holder = shop.db.begin("martin");
    holder.lock<Order>(42);
    CHECK(outcome(shop.server, "DELETE FROM orders WHERE id = 42") == locked_out);
    CHECK(outcome(shop.server, "DELETE FROM orders WHERE id = 41") == "done");
    holder.remove<Order>(42);
    holder.commit();
    CHECK(shop.server.value("SELECT count(*) FROM order_lines") == "0");
}

TEST_CASE("the guard spells a key of any type as its lock does, whatever the writer's settings are") {
    TestDatabase server{"CREATE DOMAIN amount AS numeric(8, 3); CREATE TYPE mood AS ENUM ('so so')"};
    server.run("SET DateStyle = German; SET TimeZone = 'Asia/Kathmandu'; SET bytea_output = escape");
    const std::vector<std::pair<std::string, std::string>> keys{{"amount", "10.50"},
                                                                {"numeric", "100"},
                                                                {"char(5)", "a"},
                                                                {"text", "a \"b\", "},
                                                                {"bool", "t"},
                                                                {"date", "0044-03-15 BC"},
                                                                {"timestamptz", "2020-01-02 03:04:05.60+02"},
                                                                {"timestamp", "2020-01-02 03:04:05"},
                                                                {"uuid", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"},
                                                                {"bytea", "\\x41ff"},
                                                                {"inet", "10.0.0.1"},
                                                                {"mood", "so so"}};
    for (const auto& [type, value] : keys) {
        const bool composite = type == "text" || type == "timestamp";
        Model model;
        auto keyed = model.entity<Keyed>("keyed").key(&Keyed::key, "key");
        if (composite) {
            keyed.key(&Keyed::second, "second");
        }
        server.run("CREATE TABLE keyed (key " + type + " PRIMARY KEY, second text); INSERT INTO keyed VALUES ('" +
                   value + "', 'null');" + guard_sql(model));
        const Database db{server.url(), model};
        auto holder = db.begin("martin");
        holder.lock<Keyed>(composite ? Key{value, "null"} : Key{value});
        const std::string& key_type = type;  // Clang 14 cannot capture a binding
        CHECK_MESSAGE(outcome(server, "DELETE FROM keyed") == locked_out, key_type);
        server.run("DROP TABLE keyed");
    }
}

TEST_CASE("an entity that is locked by another is guarded by that one's lock") {
    Guarded shop{owned_orders()};
    auto holder = shop.db.begin("martin");
    holder.lock<Customer>(8);
    for (const std::string script :
         {"DELETE FROM orders WHERE id = 43", "INSERT INTO orders VALUES (1, 8)", "UPDATE orders SET customer_id = 8",
          "UPDATE orders SET customer_id = 7", "INSERT INTO order_lines VALUES (9, 43, 'x', 1)",
          "TRUNCATE order_lines, line_remarks"}) {
        CHECK_MESSAGE(outcome(shop.server, script) == locked_out, script);
    }
    CHECK(outcome(shop.server, "UPDATE order_lines SET quantity = 9") == "done");
}

TEST_CASE("a writer that had to wait for a lock's taker sees the lock") {
    const auto write_while_taking = [](const Model& model, const auto& take) {
        Guarded shop{model};
        PlainConnection brake = shop.server.connect();
        PlainConnection writer = shop.server.connect();
        auto holder = shop.db.begin("martin");
        brake.run("BEGIN; LOCK holdfast.locks IN SHARE MODE");
        auto taken = std::async(std::launch::async, [&] { take(holder); });
        shop.server.wait_for_blocked();
        auto written = std::async(std::launch::async,
                                  [&] { return outcome(writer, "UPDATE order_lines SET quantity = 9 WHERE id = 1"); });
        CHECK_NOTHROW(shop.server.wait_for_blocked(2));
        brake.run("COMMIT");
        taken.get();
        return written.get();
    };
    CHECK(write_while_taking(shop_model(), [](BusinessTransaction& tx) { tx.lock<Order>(41); }) == locked_out);
    CHECK(write_while_taking(owned_orders(), [](BusinessTransaction& tx) { tx.lock<Customer>(7); }) == locked_out);
}

TEST_CASE("a commit on a table with no version waits for a child's writer, and conflicts") {
    Guarded shop{owned_orders()};
    auto tx = shop.db.begin("martin");
    tx.read<Order>(41);
    tx.add(Order{.customer_id = 8});
    PlainConnection writer = shop.server.connect();
    writer.run("BEGIN; UPDATE order_lines SET quantity = 9 WHERE id = 1");
    CHECK_THROWS_AS(after_waiting_for(writer, shop.server, [&] { tx.commit(); }), Conflict);
}

TEST_CASE_FIXTURE(Guarded, "a grandchild whose parent moves meanwhile moves the version of its new root") {
    PlainConnection mover = server.connect();
    PlainConnection writer = server.connect();
    mover.run("BEGIN; UPDATE order_lines SET order_id = 43 WHERE id = 2");
    after_waiting_for(mover, server, [&] { writer.run("UPDATE line_remarks SET text = 'x'"); });
    CHECK(order_versions() == "1 2 3");
}

TEST_CASE_FIXTURE(Guarded, "a query's check waits for another writer's new row, and conflicts") {
    auto tx = db.begin("martin");
    tx.count<Order>(field(&Order::customer_id) == 8);
    tx.edit<Product>("rope").name = "Line";
    PlainConnection writer = server.connect();
    writer.run("BEGIN; INSERT INTO orders VALUES (1, 8)");
    CHECK_THROWS_AS(after_waiting_for(writer, server, [&] { tx.commit(); }), Conflict);
}

TEST_CASE("the root's gate is taken before any row, through partitions and under views too") {
    Model model = shop_model();
    model.entity<Keyed>("keyed").key(&Keyed::key, "key");
    model.entity<Remark>("notices").key(&Remark::id, "id");
    Guarded shop{model, R"(
        CREATE TABLE keyed (key text PRIMARY KEY) PARTITION BY LIST (key);
        CREATE TABLE keyed_a PARTITION OF keyed FOR VALUES IN ('a');
        CREATE TABLE feed (id bigint);
        CREATE VIEW notices AS SELECT id FROM feed UNION SELECT id FROM order_lines)"};
    shop.server.run("CREATE TABLE keyed_b PARTITION OF keyed FOR VALUES IN ('b')");
    const auto gates_after = [&](const std::string& script) {
        shop.server.run("BEGIN;" + script);
        Lines gates = shop.server.rows(
            "SELECT objid::regclass, mode FROM pg_locks WHERE locktype = 'advisory' "
            "AND pid = pg_backend_pid()");
        shop.server.run("ROLLBACK");
        return gates;
    };
    CHECK(gates_after("DELETE FROM line_remarks WHERE false") == Lines{"orders|ShareLock"});
    CHECK(gates_after("DELETE FROM order_lines WHERE false") == Lines{"orders|ShareLock"});
    CHECK(gates_after("DELETE FROM keyed_a") == Lines{"keyed|ShareLock"});
    CHECK(gates_after("INSERT INTO keyed_b VALUES ('b')") == Lines{"keyed|ShareLock"});
    CHECK(gates_after("DELETE FROM feed") == Lines{"feed|ShareLock"});
    CHECK(outcome(shop.server, guard_sql(model) + drop_guard_sql(model)) == "done");
    CHECK(gates_after("INSERT INTO keyed_b VALUES ('b'); DELETE FROM feed").empty());
}

TEST_CASE_FIXTURE(Guarded, "a writer whose snapshot is older than a lock gets through, and the holder conflicts") {
    server.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    auto holder = db.begin("martin");
    holder.edit<Customer>(7).name = "Mine";
    CHECK(outcome(server, "UPDATE customers SET name = 'Theirs'; COMMIT") == "done");
    CHECK_THROWS_AS(holder.commit(), Conflict);
}

TEST_CASE_FIXTURE(Guarded, "a child's writer whose snapshot is older than the root fails to serialize") {
    server.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    meanwhile([](BusinessTransaction& tx) { tx.edit<Order>(42).note = "newer"; });
    CHECK(outcome(server, "DELETE FROM line_remarks") == "40001");
}

}  // namespace holdfast::testing
