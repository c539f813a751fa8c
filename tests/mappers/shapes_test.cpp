#include "site.hpp"

namespace holdfast::testing::shapes {

using namespace std::chrono_literals;

template <class K>
struct Keyed {
    K id{};
    int number{};
};

/// `stored` and `other` are two spellings of one key.
template <class K>
void check_key(Route route, const std::string& type, const K& stored, const Key& other) {
    CAPTURE(type);
    using Row = Keyed<K>;
    Model model;
    model.entity<Row>("keyed").key(&Row::id, "id").column(&Row::number, "number");
    Site site{"CREATE TABLE keyed (id " + type + " PRIMARY KEY, number int)", model, route};
    site.store([&](BusinessTransaction& tx) { tx.add(Row{stored, 1}); });
    site.store([&](BusinessTransaction& tx) {
        ++tx.edit<Row>(stored).number;
        ++tx.edit<Row>(other).number;
        CHECK(tx.select<Row>().front().number == 3);
    });
    CHECK(site.db.read<Row>(other).number == 3);
    site.store([&](BusinessTransaction& tx) { tx.remove<Row>(other); });
    CHECK(site.raw.rows("TABLE keyed").empty());
}

TEST_CASE("a key of any type finds one object, however it is spelled") {
    const Route route = each_route();
    const std::string uuid = "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11";
    check_key<std::string>(route, "text", "it's {a,\"b\"}", "it's {a,\"b\"}");
    check_key<std::string>(route, "text", "", "");
    check_key<std::string>(route, "char(5)", "AB", "AB   ");
    check_key<std::string>(route, "uuid", uuid, from_value<Uuid>(uuid));
    check_key<Uuid>(route, "uuid", from_value<Uuid>(uuid), uuid);
    check_key<std::int16_t>(route, "smallint", 0, "00");
    check_key<Decimal>(route, "numeric(6,2)", 10, Decimal{"10.0"});
    check_key<Date>(route, "date", 2024y / 3 / 4, "2024-03-04");
    check_key<Timestamp>(route, "timestamptz", Date{2024y / 3 / 4}, "2024-03-04 05:30:00+05:30");
}

TEST_CASE("a composite key is given in the order in which it was mapped") {
    struct Seat {
        std::string row{};
        int number{};
        std::string guest{};
    };
    Model model;
    model.entity<Seat>("seats").key(&Seat::row, "row").key(&Seat::number, "number").column(&Seat::guest, "guest");
    Site site{
        "CREATE TABLE seats (number int, row text, guest text, PRIMARY KEY (number, row));"
        "INSERT INTO seats VALUES (1, 'a,b', ''), (2, 'a,b', ''), (1, 'NULL', '')",
        model};
    site.store([](BusinessTransaction& tx) {
        tx.edit<Seat>({"NULL", 1}).guest = "bo";
        tx.remove<Seat>({"a,b", 1});
        tx.add(Seat{"c", 1, "cy"});
        CHECK(tx.find<Seat>({"c", 2}) == nullptr);
    });
    CHECK(site.raw.rows("SELECT * FROM seats ORDER BY guest") == Texts{"2|a,b|", "1|NULL|bo", "1|c|cy"});
    CHECK_FALSE(site.db.find<Seat>({"c", 1LL << 40}));
    CHECK(thrown<NotFound>([&] { site.db.read<Seat>({"c", 2}); }).facts().key == "{c,2}");
    CHECK_CONTAINS(thrown<UsageError>([&] { site.db.read<Seat>("c"); }).what(), "its key has 2");
    CHECK_CONTAINS(site.refusal<UsageError>([](BusinessTransaction& tx) {
                           tx.edit<Seat>({"c", 1}).number = 5;
                       })
                       .what(),
                   "Cannot change the key");
}

TEST_CASE("names at the length limit do not collide, and a longer one is refused") {
    struct Pair {
        int id{};
        int first{};
        int second{};
    };
    const std::string table(60, 't');
    const std::string stem(62, 'c');
    const auto mapped = [&](const std::string& name, const std::string& second) {
        Model model;
        model.entity<Pair>(name).key(&Pair::id, "id").column(&Pair::first, stem + '1').column(&Pair::second, second);
        return model;
    };
    Site site{"CREATE TABLE " + table + " (id serial PRIMARY KEY, " + stem + "1 int, " + stem + "2 int)",
              mapped(table, stem + '2')};
    site.store([](BusinessTransaction& tx) { tx.add(Pair{1, 10, 20}); });
    site.store([](BusinessTransaction& tx) { ++tx.edit<Pair>(1).second; });
    CHECK(site.db.read<Pair>(1).first == 10);
    CHECK(site.db.read<Pair>(1).second == 21);

    std::string too_long;
    while (too_long.size() < 64) {
        too_long += "é";
    }
    for (const Model& model : {mapped(too_long, stem + '2'), mapped(table, too_long)}) {
        CHECK_CONTAINS(thrown<UsageError>([&] { Database{site.raw.url(), model}; }).what(), "63");
    }
}

TEST_CASE("identity, generated and defaulted columns are left to the database and read back") {
    struct Item {
        int id{};
        int serial{};
        int quantity{};
        int total{};
        std::optional<std::string> state{};
    };
    Model model;
    model.entity<Item>("items")
        .key(&Item::id, "id")
        .column(&Item::serial, "serial")
        .column(&Item::quantity, "quantity")
        .column(&Item::total, "total")
        .defaulted(&Item::state, "state");
    Site site{
        "CREATE TABLE items (id int GENERATED ALWAYS AS IDENTITY (START 7) PRIMARY KEY, quantity int,"
        "serial int GENERATED ALWAYS AS IDENTITY (START 100), state text DEFAULT 'new',"
        "total int GENERATED ALWAYS AS (quantity * 2) STORED)",
        model};
    auto added = site.store([](BusinessTransaction& tx) {
        CHECK(tx.add(Item{.quantity = 3}).id == 7);
        tx.add(Item{.quantity = 4, .total = 99, .state = "old"});
    });
    CHECK(added.read<Item>(7).total == 6);
    CHECK(added.read<Item>(7).serial == 100);
    CHECK(added.read<Item>(7).state == "new");
    auto changed = site.store([](BusinessTransaction& tx) {
        Item& item = tx.edit<Item>(7);
        item = {.id = 7, .serial = 1, .quantity = 5, .total = 1, .state = std::nullopt};
    });
    CHECK(changed.read<Item>(7).total == 10);
    CHECK(site.raw.rows("SELECT * FROM items ORDER BY id") == Texts{"7|5|100|NULL|10", "8|4|101|old|8"});
}

TEST_CASE("a partitioned table draws its keys, and its rows can move between partitions") {
    struct Reading {
        std::int64_t id{};
        int year{};
    };
    Model model;
    model.entity<Reading>("readings").key(&Reading::id, "id").key(&Reading::year, "year");
    Site site{
        "CREATE TABLE readings (id bigserial, year int, PRIMARY KEY (id, year)) PARTITION BY LIST (year);"
        "CREATE TABLE early PARTITION OF readings FOR VALUES IN (2023);"
        "CREATE TABLE late PARTITION OF readings FOR VALUES IN (2024)",
        model};
    site.store([](BusinessTransaction& tx) {
        tx.add(Reading{.year = 2023});
        tx.add(Reading{.year = 2024});
    });
    site.store([](BusinessTransaction& tx) {
        tx.remove<Reading>({1, 2023});
        tx.add(Reading{1, 2024});
        CHECK(tx.count<Reading>() == 2);
    });
    CHECK(site.raw.rows("SELECT tableoid::regclass, id FROM readings ORDER BY id") == Texts{"late|1", "late|2"});
    CHECK_THROWS_AS(site.store([](BusinessTransaction& tx) { tx.add(Reading{.year = 1999}); }), ConstraintViolation);
}

TEST_CASE("embedded values spread over columns, and an optional one is absent when all are NULL") {
    struct Address {
        std::string city{};
        std::optional<std::string> street{};
    };
    struct Customer {
        int id{};
        Address billing{};
        std::optional<Address> shipping{};
    };
    const auto address = [](const std::string& prefix) {
        return [prefix](Mapping<Address>& value) {
            value.column(&Address::city, prefix + "city").column(&Address::street, prefix + "street");
        };
    };
    Model model;
    model.entity<Customer>("customers")
        .key(&Customer::id, "id")
        .embedded(&Customer::billing, address(""))
        .embedded(&Customer::shipping, address("ship_"));
    Site site{
        "CREATE TABLE customers (id int PRIMARY KEY, city text, street text, ship_city text, ship_street text);"
        "INSERT INTO customers VALUES (1, 'Oslo', NULL, NULL, NULL), (2, 'Rome', 'Via', 'Oslo', 'Gate')",
        model};
    CHECK(site.db.select<Customer>(field(&Customer::shipping, &Address::city) == "Oslo").at(0).id == 2);
    site.store([](BusinessTransaction& tx) {
        Customer& first = tx.edit<Customer>(1);
        CHECK_FALSE(first.shipping);
        std::swap(first.shipping, tx.edit<Customer>(2).shipping);
        first.billing.street = "Kai";
    });
    CHECK(site.raw.rows("SELECT * FROM customers ORDER BY id") ==
          Texts{"1|Oslo|Kai|Oslo|Gate", "2|Rome|Via|NULL|NULL"});
}

struct Cash {};
struct Card {
    std::string number{};
    int expiry{};
};
struct Transfer {
    std::string account{};
};
struct Payment {
    int id{};
    std::variant<Cash, Card, Transfer, std::monostate> method{};
    std::string kind{};
    int amount{};
};

Site payments(const std::string& rows) {
    Model model;
    model.entity<Payment>("payments")
        .key(&Payment::id, "id")
        .column(&Payment::kind, "kind")
        .column(&Payment::amount, "amount")
        .subtype<Cash>(&Payment::method, "kind", "cash", [](auto&) {})
        .subtype<Card>(&Payment::method, "kind", "card",
                       [](auto& card) { card.column(&Card::number, "number").column(&Card::expiry, "expiry"); })
        .subtype<Transfer>(&Payment::method, "kind", "wire",
                           [](auto& wire) { wire.column(&Transfer::account, "number"); });
    return {
        "CREATE TABLE payments (id int PRIMARY KEY, kind char(5), number text, expiry int, amount int DEFAULT 0);"
        "INSERT INTO payments VALUES " +
            rows,
        model};
}

TEST_CASE("a variant is stored by its discriminator, and changing it clears the old alternative's columns") {
    Site site = payments("(1, 'card', '4111', 2030), (2, 'cash', NULL, NULL)");
    site.store([](BusinessTransaction& tx) {
        Payment& first = tx.edit<Payment>(1);
        CHECK(std::get<Card>(first.method).expiry == 2030);
        tx.edit<Payment>(2).method = first.method;
        first.method = Transfer{"DE02"};
        tx.add(Payment{3, Cash{}});
    });
    CHECK(site.raw.rows("SELECT * FROM payments ORDER BY id") ==
          Texts{"1|wire |DE02|NULL|0", "2|card |4111|2030|0", "3|cash |NULL|NULL|0"});
    CHECK(site.db.select<Payment>(field(&Payment::kind) == "wire").at(0).id == 1);
    CHECK(site.db.select<Payment>(field(&Payment::method, &Card::expiry) > 2000).at(0).id == 2);
}

TEST_CASE("a condition on one alternative does not match another that shares its column") {
    const Site site = payments("(1, 'card', '7', 2030), (2, 'wire', '7', NULL), (3, 'cash', NULL, NULL)");
    const auto ids = [&](const Condition<Payment>& condition) {
        auto tx = site.stage([&](BusinessTransaction& staged) { staged.select<Payment>(condition); });
        tx.commit();
        return each(site.db.select<Payment>(condition), &Payment::id);
    };
    const auto number = field(&Payment::method, &Card::number);
    CHECK(ids(number == "7") == std::vector{1});
    CHECK(ids(number != "7") == std::vector{2, 3});
    CHECK(ids(number.is_null()) == std::vector{2, 3});
}

TEST_CASE("what an old program left in the columns of other alternatives is no change, and stays") {
    Site site = payments("(1, 'cash', 'left over', 1999)");
    auto untouched = site.stage([](BusinessTransaction& tx) { tx.edit<Payment>(1); });
    CHECK(untouched.changes().empty());
    site.store([](BusinessTransaction& tx) { tx.edit<Payment>(1).amount = 5; });
    CHECK(site.raw.rows("TABLE payments") == Texts{"1|cash |left over|1999|5"});
}

TEST_CASE("a subtype that is not mapped is an error in both directions") {
    const Site site = payments("(1, 'gold', NULL, NULL)");
    CHECK(thrown<ValueError>([&] { site.db.read<Payment>(1); }).facts().column == "kind");
    const auto error = site.refusal<ValueError>([](BusinessTransaction& tx) { tx.add(Payment{2, std::monostate{}}); });
    CHECK_CONTAINS(error.what(), "payments.kind of row 2");
}

class Record {
public:
    int id() const { return id_; }

protected:
    int id_ = 0;
};

class Account : public Record {
public:
    explicit Account(int opening) : balance_{opening} {}

    void deposit(int amount) { balance_ += amount; }
    int balance() const { return balance_; }

    static void map(Model& model) {
        model.entity<Account>("accounts").key(&Account::id_, "id").column(&Account::balance_, "balance");
    }
    static Condition<Account> overdrawn() { return field(&Account::balance_) < 0; }

private:
    friend Access;
    Account() = default;

    int balance_ = 0;
};

TEST_CASE("a class maps its private and inherited members itself") {
    Model model;
    Account::map(model);
    const Site site{"CREATE TABLE accounts (id serial PRIMARY KEY, balance int)", model};
    site.store([](BusinessTransaction& tx) { CHECK(tx.add(Account{10}).id() == 1); });
    site.store([](BusinessTransaction& tx) { tx.edit<Account>(1).deposit(-15); });
    CHECK(site.db.select<Account>(Account::overdrawn()).at(0).balance() == -5);
}

struct Sale {
    int id{};
    std::string city{};
    int amount{};
};
struct Total {
    std::string city{};
    std::int64_t amount{};
};
struct Snapshot : Total {};
struct Brief {
    int id{};
};

Site sales() {
    Model model;
    model.entity<Sale>("sales").key(&Sale::id, "id").column(&Sale::city, "city").column(&Sale::amount, "amount");
    model.entity<Total>("totals").key(&Total::city, "city").column(&Total::amount, "amount");
    model.entity<Snapshot>("snapshots").key(&Total::city, "city").column(&Total::amount, "amount");
    model.entity<Brief>("sales").key(&Brief::id, "id").read_only();
    return {
        "CREATE TABLE sales (id serial PRIMARY KEY, city text, amount int);"
        "INSERT INTO sales (city, amount) VALUES ('Oslo', 1), ('Oslo', 2), ('Rome', 4);"
        "CREATE VIEW totals AS SELECT city, sum(amount) AS amount FROM sales GROUP BY city;"
        "CREATE MATERIALIZED VIEW snapshots AS TABLE totals",
        model};
}

TEST_CASE("views and read-only entities are read and checked, but never written") {
    const Site site = sales();
    const Work decide = [](BusinessTransaction& tx) {
        CHECK(tx.read<Snapshot>("Oslo").amount == 3);
        CHECK(tx.select<Brief>(field(&Brief::id) < 3).size() == 2);
        tx.add(Sale{.city = "Bern", .amount = static_cast<int>(tx.read<Total>("Oslo").amount)});
    };
    site.store(decide);
    auto stale = site.stage(decide);
    site.store([](BusinessTransaction& tx) { tx.add(Sale{.city = "Oslo", .amount = 10}); });
    CHECK(thrown<Conflict>([&] { stale.commit(); }).stale().at(0).table == "totals");
    CHECK(site.db.read<Total>("Bern").amount == 3);

    CHECK_THROWS_AS(site.store([](BusinessTransaction& tx) { tx.edit<Total>("Oslo"); }), UsageError);
    CHECK_THROWS_AS(site.store([](BusinessTransaction& tx) { tx.add(Brief{9}); }), UsageError);
    CHECK_THROWS_AS(site.store([](BusinessTransaction& tx) { tx.remove<Brief>(1); }), UsageError);
    CHECK_THROWS_AS(site.db.import <Brief>("ann", std::vector{Brief{9}}), UsageError);
}

}  // namespace holdfast::testing::shapes
