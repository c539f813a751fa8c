#include "guarded.hpp"

#include <holdfast/mappers/scaffold.hpp>
#include <holdfast/migrations/migrator.hpp>
#include <holdfast/testing/temporary_folder.hpp>

namespace holdfast::testing {

TEST_CASE_FIXTURE(Guarded, "another writer's change to a root or a child moves the root's version") {
    const auto versions_after = [&](const std::string& script) {
        server.run(script);
        return order_versions();
    };
    CHECK(versions_after("UPDATE orders SET note = 'x' WHERE id = 41") == "2 1 1");
    CHECK(versions_after("UPDATE orders SET note = note; UPDATE order_lines SET item = item") == "2 1 1");
    CHECK(versions_after("UPDATE orders SET note = 'y', version = version + 1 WHERE id = 41") == "3 1 1");
    CHECK(versions_after("UPDATE orders SET note = 'z', version = 1 WHERE id = 41") == "4 1 1");
    CHECK(versions_after("INSERT INTO order_lines SELECT n, 43, 'x', 1 FROM generate_series(10, 99) n") == "4 1 2");
    CHECK(
        versions_after("BEGIN; DELETE FROM order_lines WHERE id = 10; DELETE FROM order_lines WHERE id = 11; COMMIT") ==
        "4 1 4");
    CHECK(versions_after("UPDATE order_lines SET order_id = 41 WHERE id = 3") == "5 2 4");
    CHECK(versions_after("UPDATE line_remarks SET line_id = 12") == "5 3 5");
    CHECK(versions_after("INSERT INTO order_lines VALUES (1, 42, 'x', 1) ON CONFLICT DO NOTHING") == "5 3 5");
    CHECK(versions_after("TRUNCATE line_remarks") == "5 3 6");
}

TEST_CASE_FIXTURE(Guarded, "an edit conflicts with raw SQL on a grandchild") {
    auto tx = db.begin("martin");
    tx.edit<Order>(42).note = "mine";
    server.run("DELETE FROM line_remarks");
    CHECK_THROWS_AS(tx.commit(), Conflict);
}

TEST_CASE_FIXTURE(Guarded, "Holdfast's own writes pass the guard, and what follows them does not") {
    auto tx = db.begin("martin");
    Order& order = tx.edit<Order>(42);
    order.lines.at(0).remarks.clear();
    order.lines.push_back({.item = "rope", .quantity = 1});
    tx.edit<Customer>(7).name = "Adele";
    tx.execute_at_commit({"DELETE FROM order_lines WHERE order_id = 41"});
    tx.commit();
    CHECK(order_versions() == "2 2 1");
}

TEST_CASE("a trigger that Holdfast's write sets off is another writer") {
    Guarded shop{shop_model(), R"(
        CREATE FUNCTION free_rope() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            INSERT INTO order_lines (order_id, item, quantity) VALUES (43, 'rope', 1);
            UPDATE customers SET credit_limit = credit_limit - 1 WHERE id = 7;
            RETURN NULL;
        END $$;
        CREATE TRIGGER free_rope AFTER UPDATE ON products FOR EACH ROW EXECUTE FUNCTION free_rope())"};
    auto holder = shop.db.begin("carol");
    holder.lock<Order>(43);
    auto tx = shop.db.begin("martin");
    tx.lock<Customer>(7);
    tx.edit<Product>("rope").name = "Line";
    CHECK_CONTAINS(thrown<Error>([&] { tx.commit(); }).what(), "carol holds its offline lock");
    holder.abandon();
    tx.commit();
    CHECK(shop.order_versions() == "1 1 2");
    CHECK(shop.server.value("SELECT version FROM customers WHERE id = 7") == "2");
}

TEST_CASE("a commit knows the version that the guard gave its own aggregate") {
    Guarded shop{shop_model(Locking::optimistic, Locking::exclusive_write), R"(
        CREATE FUNCTION note_line() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            UPDATE orders SET note = NEW.item WHERE id = NEW.order_id;
            RETURN NULL;
        END $$;
        CREATE TRIGGER note_line AFTER INSERT ON order_lines FOR EACH ROW EXECUTE FUNCTION note_line())"};
    auto tx = shop.db.begin("martin");
    Order& order = tx.edit<Order>(43);
    order.lines.push_back({.item = "rope", .quantity = 1});
    tx.commit();
    auto next = shop.db.begin("martin");
    CHECK(next.edit<Order>(43, tx.etag(order)).note == "rope");
    CHECK_NOTHROW(next.validate());
}

TEST_CASE("a change of counters alone moves no version and needs no lock") {
    Guarded shop{shop_model(),
                 "ALTER TABLE products ADD worth numeric GENERATED ALWAYS AS (stock * price) STORED, "
                 "ADD unmapped json"};
    auto holder = shop.db.begin("martin");
    holder.lock<Product>("rope");
    CHECK(outcome(shop.server, "UPDATE products SET stock = stock - 1") == "done");
    CHECK(shop.server.value("SELECT max(version) FROM products") == "1");
    CHECK(outcome(shop.server, "UPDATE products SET stock = stock - 1, price = 1") == locked_out);
    CHECK(outcome(shop.server, "UPDATE products SET unmapped = '1'") == locked_out);
}

TEST_CASE("versions of every kind move, from NULL and from their highest value too") {
    struct Row {
        std::string type;
        std::string before;
        std::string expected;
    };
    Guarded shop{shop_model(),
                 "CREATE DOMAIN revision AS smallint; ALTER TABLE orders ALTER version DROP NOT NULL, "
                 "ALTER version DROP DEFAULT"};
    for (const Row& row : std::vector<Row>{{"integer", "NULL", "= 1"},
                                           {"revision", "32767", "= 1"},
                                           {"bigint", "4000000000", "= 4000000001"},
                                           {"timestamptz", "NULL", "BETWEEN now() - interval '1 hour' AND now()"},
                                           {"timestamp", "'2999-01-01'", "= '2999-01-01 00:00:00.000001'"}}) {
        shop.server.run("ALTER TABLE orders ALTER version TYPE " + row.type + " USING " + row.before + ';' +
                        guard_sql(shop_model()));
        shop.server.run(
            "UPDATE orders SET note = concat(note, '!') WHERE id = 41;"
            "UPDATE line_remarks SET text = text || '!'");
        CHECK_MESSAGE(shop.server.rows("SELECT id FROM orders WHERE version " + row.expected + " ORDER BY id") ==
                          (Lines{"41", "42"}),
                      row.type);
    }
}

TEST_CASE("an immutable aggregate can be added whole by another writer, and then never changed") {
    Model model;
    model.entity<Order>("orders")
        .key(&Order::id, "id")
        .immutable()
        .children(&Order::lines, "order_lines", "order_id", [](auto& line) { line.key(&Line::id, "id"); });
    Guarded shop{model};
    CHECK(outcome(shop.server,
                  "BEGIN; SAVEPOINT s; INSERT INTO orders VALUES (1, 7); RELEASE s;"
                  "INSERT INTO order_lines VALUES (9, 1, 'x', 1); UPDATE orders SET note = 'x' WHERE id = 1;"
                  "COMMIT") == "done");
    for (const std::string script :
         {"UPDATE orders SET note = 'y' WHERE id = 1", "UPDATE orders SET note = note",
          "DELETE FROM orders WHERE id = 43", "INSERT INTO order_lines VALUES (10, 1, 'x', 1)",
          "DELETE FROM order_lines WHERE id = 9",
          "INSERT INTO orders VALUES (2, 7); UPDATE order_lines SET order_id = 2",
          "TRUNCATE order_lines, line_remarks"}) {
        CHECK_MESSAGE(outcome(shop.server, script) == "23000", script);
    }
}

TEST_CASE_FIXTURE(Guarded, "the guard can be put on again, and taken off") {
    server.run(guard_sql(shop_model()));
    server.run("DELETE FROM line_remarks");
    CHECK(order_versions() == "1 2 1");
    server.run(drop_guard_sql(shop_model()) + drop_guard_sql(shop_model()));
    CHECK(server.value("SELECT count(*) FROM pg_trigger WHERE NOT tgisinternal AND tgrelid::regclass::text NOT LIKE "
                       "'holdfast.%'") == "0");
}

TEST_CASE_FIXTURE(Shop, "the guard's SQL works as a migration, up and down") {
    const TemporaryFolder folder;
    folder.write("1_guard.up.sql", guard_sql(shop_model()));
    folder.write("1_guard.down.sql", drop_guard_sql(shop_model()));
    const Migrator migrator{server.url(), Migrations::from_folder(folder.path())};
    migrator.up();
    server.run("UPDATE orders SET note = 'guarded'");
    migrator.down();
    server.run("UPDATE orders SET note = 'unguarded'");
    CHECK(server.value("SELECT max(version) FROM orders") == "2");
}

TEST_CASE("the guard needs neither Holdfast's tables nor the writer's search path or rights") {
    TestDatabase server{shop_script() + guard_sql(shop_model())};
    server.run(
        "GRANT INSERT ON order_lines TO pg_monitor; SET ROLE pg_monitor; SET search_path = '';"
        "CREATE TEMPORARY TABLE orders (id bigint, version int);"
        "INSERT INTO public.order_lines VALUES (9, 43, 'x', 1); RESET ROLE");
    CHECK(server.value("SELECT version FROM public.orders WHERE id = 43") == "2");
}

TEST_CASE("the guard takes any names, and composite links") {
    const TableName roots{"a.b", "it's \"$guard$\" \\ %s {}"};
    Model model;
    model.entity<Order>(roots)
        .key(&Order::id, "root")
        .key(&Order::customer_id, "held\n")
        .version("$function$ %I")
        .children(&Order::lines, "written", {"side", "found"}, [](auto& line) {
            line.key(&Line::id, "t0");
            line.children(&Line::remarks, "root", {"a", "b", "c"},
                          [](auto& remark) { remark.key(&Remark::id, "new"); });
        });
    Guarded shop{model, create_tables_sql(model)};
    shop.meanwhile([](BusinessTransaction& tx) { tx.add(Order{.id = 1, .customer_id = 2, .lines = {{.id = 3}}}); });
    auto tx = shop.db.begin("martin");
    tx.read<Order>({1, 2});
    shop.server.run("INSERT INTO root VALUES (1, 2, 3, 4)");
    CHECK_THROWS_AS(tx.validate(), Conflict);
    tx.lock<Order>({1, 2});
    CHECK(outcome(shop.server, "DELETE FROM root") == locked_out);
}

}  // namespace holdfast::testing
