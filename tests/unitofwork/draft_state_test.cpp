#include "lock_witness.hpp"

#include <holdfast/testing/child_process.hpp>

#include <bit>
#include <iostream>
#include <limits>

namespace holdfast::testing {
namespace {

struct Specimen {
    std::int64_t id{};
    std::optional<std::string> text{};
    Bytes bytes{};
    double number{};
    Timestamp moment{};
};

Model specimen_model() {
    Model model;
    model.entity<Specimen>("specimens")
        .key(&Specimen::id, "id")
        .column(&Specimen::text, "text")
        .column(&Specimen::bytes, "bytes")
        .column(&Specimen::number, "number")
        .column(&Specimen::moment, "moment");
    return model;
}

struct Specimens : Shop {
    Specimens()
        : Shop{specimen_model(),
               {},
               "CREATE TABLE specimens (id bigserial PRIMARY KEY, text text, bytes bytea, number float8, "
               "moment timestamptz); INSERT INTO specimens VALUES "
               "(DEFAULT, '', '', 'NaN', '2024-03-04 23:30:00.123456+00')"} {}
};

}  // namespace

TEST_CASE_FIXTURE(Shop, "a draft outlives its process, with every kind of change") {
    server.run("CREATE TABLE outbox (message text, extra text)");
    ChildProcess first_request{[&] {
        auto tx = Database{server.url(), shop_model()}.begin("martin");
        tx.edit<Customer>(7).name = "Adele";
        Order& order = tx.edit<Order>(42);
        order.note.reset();
        order.lines[0].remarks.push_back({.text = "heavy"});
        order.lines[1] = {.item = "buoy", .quantity = 4};
        tx.add(Order{.customer_id = 8, .lines = {{.item = "oar", .quantity = 2}}});
        tx.remove<Order>(41);
        tx.adjust(&Product::stock, "rope", Decimal{-4});
        tx.execute_at_commit(sql("INSERT INTO outbox VALUES ($1, $2)", "sent", std::optional<std::string>{}));
        std::cout << tx.suspend() << std::endl;
        std::raise(SIGKILL);
    }};
    REQUIRE_MESSAGE(first_request.wait() == 128 + SIGKILL, first_request.errors());
    CHECK(server.value<int>("SELECT count(*) FROM orders WHERE version = 1") == 3);

    const std::string output = first_request.output();
    auto tx = db.resume(output.substr(0, output.size() - 1), "martin");
    CHECK(relay.round_trips_of([&] { CHECK(tx.edit<Customer>(7).name == "Adele"); }) == 0);
    CHECK(tx.added<Order>().front().lines.at(0).id >= 1000);
    CHECK(tx.edited<Order>().size() == 1);
    CHECK(tx.find<Order>(41) == nullptr);
    next_request(tx);
    tx.commit();

    CHECK(server.rows("SELECT customer_id, note, version, item, quantity, text FROM orders "
                      "JOIN order_lines l ON order_id = orders.id LEFT JOIN line_remarks ON line_id = l.id "
                      "ORDER BY item, text") == Lines{"7|NULL|2|anchor|1|galvanised", "7|NULL|2|anchor|1|heavy",
                                                      "7|NULL|2|buoy|4|NULL", "8|NULL|1|oar|2|NULL"});
    CHECK(server.value("SELECT name FROM customers WHERE id = 7") == "Adele");
    CHECK(server.value<int>("SELECT stock FROM products WHERE code = 'rope'") == 6);
    CHECK(server.rows("TABLE outbox") == Lines{"sent|NULL"});
    CHECK(db.drafts().list().empty());
    CHECK(live_locks(server).empty());
}

TEST_CASE_FIXTURE(Shop, "a draft still depends on all that was read, and on nothing more") {
    struct Dependency {
        std::function<void(BusinessTransaction&)> read;
        std::string harmless;
        std::string fatal;
    };
    const std::string add_order = "INSERT INTO orders (customer_id) VALUES ";
    const std::vector<Dependency> dependencies{
        {[](BusinessTransaction& tx) { tx.read<Customer>(7); }, "UPDATE customers SET version = 9 WHERE id = 8",
         "UPDATE customers SET version = version + 1"},
        {[](BusinessTransaction& tx) { tx.find<Customer>(9); }, "INSERT INTO customers VALUES (10, '', 0)",
         "INSERT INTO customers VALUES (9, '', 0)"},
        {[](BusinessTransaction& tx) { tx.read<Customer>(7, depends_on(&Customer::name)); },
         "UPDATE customers SET credit_limit = 1, version = version + 1",
         "UPDATE customers SET name = 'X', version = version + 1"},
        {[](BusinessTransaction& tx) { tx.read<Customer>(10, depends_on()); },
         "UPDATE customers SET name = 'Y', version = version + 1", "DELETE FROM customers WHERE id = 10"},
        {[](BusinessTransaction& tx) { tx.read<Order>(43, with(&Order::customer_id)); },
         "UPDATE customers SET version = version + 1", "UPDATE orders SET version = version + 1"},
        {[](BusinessTransaction& tx) { tx.read<Product>("rope"); },
         "UPDATE products SET stock = 0 WHERE code <> 'rope'", "UPDATE products SET stock = 0"},
        {[](BusinessTransaction& tx) { tx.select<Order>(field(&Order::customer_id) == 8); }, add_order + "(7)",
         add_order + "(8)"},
        {[](BusinessTransaction& tx) { tx.select(Query<Order>{}.after({.id = 42}).limit(1)); }, add_order + "(8)",
         "DELETE FROM orders WHERE id = 43"},
        {[](BusinessTransaction& tx) { tx.count<Order>(!any(&Order::lines, field(&Line::quantity) > 5)); },
         "UPDATE order_lines SET quantity = 5", "UPDATE order_lines SET quantity = 6"},
        {[](BusinessTransaction& tx) { tx.sum<Order>(&Line::quantity); }, "UPDATE order_lines SET item = ''",
         "UPDATE order_lines SET quantity = 7"},
        {[](BusinessTransaction& tx) { tx.max(&Order::note, Query<Order>{field(&Order::customer_id) == 8}); },
         "UPDATE orders SET note = 'a' WHERE customer_id = 7", "UPDATE orders SET note = ''"},
    };
    for (const Dependency& dependency : dependencies) {
        CAPTURE(dependency.fatal);
        auto tx = db.begin("martin");
        dependency.read(tx);
        next_request(tx);
        server.run(dependency.harmless);
        next_request(tx);
        CHECK_NOTHROW(tx.validate());
        server.run(dependency.fatal);
        next_request(tx);
        CHECK_THROWS_AS(tx.commit(), Conflict);
    }
}

TEST_CASE_FIXTURE(Shop, "a draft keeps an adjustment's bounds and a number that is still to be given") {
    auto tx = db.begin("martin");
    tx.adjust(&Product::stock, "rope", Decimal{-11}, {.at_least = Decimal{0}});
    tx.assign_number(tx.add(Product{.code = "oar"}), &Product::stock, "serials");
    next_request(tx);
    CHECK_THROWS_AS(tx.commit(), ConstraintViolation);
    db.start_numbers_at("serials", 70);
    meanwhile([](BusinessTransaction& other) { other.adjust(&Product::stock, "rope", Decimal{1}); });
    tx.commit();
    CHECK(server.rows("SELECT code, stock FROM products ORDER BY 1") == Lines{"anchor|100", "oar|70", "rope|0"});
}

TEST_CASE_FIXTURE(Shop, "a draft keeps a stale ETag") {
    auto form = db.begin("martin");
    const ETag etag = form.etag(form.read<Order>(42));
    meanwhile([](BusinessTransaction& tx) { tx.edit<Order>(42).note = "theirs"; });
    auto tx = db.begin("martin");
    tx.edit<Order>(42, etag).note = "mine";
    next_request(tx);
    const Stale stale = thrown<Conflict>([&] { tx.commit(); }).stale().at(0);
    CHECK(stale.expected_version == "1");
    CHECK(stale.found_version == "2");
}

TEST_CASE_FIXTURE(Shop, "a draft keeps its settings and its idempotency key") {
    auto tx = db.begin("martin", {.idempotency_key = "form-1", .settings = {{"app.tenant", "north"}}});
    tx.execute_at_commit({"UPDATE orders SET note = current_setting('app.tenant') WHERE id = 43"});
    next_request(tx);
    tx.commit();
    CHECK(server.value("SELECT note FROM orders WHERE id = 43") == "north");
    CHECK(db.receipt("martin", "form-1").has_value());
}

TEST_CASE_FIXTURE(Shop, "a draft refuses to drop an action that it cannot keep") {
    auto tx = db.begin("martin");
    tx.edit<Order>(41).note = "mine";
    SUBCASE("during the commit") {
        tx.during_commit([](SystemTransaction&) {});
    }
    SUBCASE("after the commit") {
        tx.after_commit([] {});
    }
    CHECK_THROWS_AS(tx.suspend(), UsageError);
    tx.commit();
    CHECK(server.value("SELECT note FROM orders WHERE id = 41") == "mine");
}

TEST_CASE_FIXTURE(Specimens, "values come out of a draft exactly as they went in") {
    const Bytes bytes{std::byte{'a'}, std::byte{0}, std::byte{0xff}};
    using Limits = std::numeric_limits<double>;
    const std::vector<Specimen> specimens{
        {.text = std::nullopt, .bytes = bytes, .number = 0.1 + 0.2},
        {.text = "", .number = -0.0},
        {.text = "NULL", .number = Limits::min()},
        {.text = "\"\\\r\n\t\x01 {é,😀}", .number = Limits::max()},
        {.text = "null", .number = -Limits::infinity()},
    };
    auto tx = db.begin("martin");
    for (const Specimen& specimen : specimens) {
        tx.add(specimen);
    }
    next_request(tx);
    const auto resumed = tx.added<Specimen>();
    REQUIRE(resumed.size() == specimens.size());
    for (std::size_t i = 0; i < specimens.size(); ++i) {
        CHECK(resumed[i].text == specimens[i].text);
        CHECK((resumed[i].bytes == specimens[i].bytes));
        CHECK(std::bit_cast<std::uint64_t>(resumed[i].number) == std::bit_cast<std::uint64_t>(specimens[i].number));
    }
}

TEST_CASE_FIXTURE(Specimens, "a draft means the same under other date styles and time zones") {
    auto tx = db.begin("martin");
    tx.edit<Specimen>(1);
    const std::string draft = tx.suspend();
    server.run("ALTER DATABASE " + server.name() + " SET DateStyle = 'SQL, DMY'; ALTER DATABASE " + server.name() +
               " SET TimeZone = 'Asia/Kolkata'");
    tx = Database{server.url(), specimen_model()}.resume(draft, "martin");
    CHECK(tx.changes().empty());
    CHECK(tx.rebase().empty());
    CHECK(tx.changes().empty());
    tx.edit<Specimen>(1).text = "seen";
    tx.commit();
    CHECK(server.value<bool>("SELECT moment = '2024-03-04 23:30:00.123456+00' AND text = 'seen' FROM specimens"));
}

TEST_CASE_FIXTURE(Specimens, "text that is not UTF-8 is refused by suspend, and can be corrected") {
    auto tx = db.begin("martin");
    tx.edit<Specimen>(1).text = "caf\xe9";
    const auto error = thrown<ValueError>([&] { tx.suspend(); });
    CHECK_CONTAINS(error.what(), "UTF-8");
    CHECK_CONTAINS(error.what(), "specimens 1");
    CHECK(tx.edit<Specimen>(1).text == "caf\xe9");
    tx.edit<Specimen>(1).text = "café";
    next_request(tx);
    tx.commit();
    CHECK(server.value("SELECT text FROM specimens") == "café");
}

}  // namespace holdfast::testing
