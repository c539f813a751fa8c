#include "site.hpp"

#include <bit>
#include <cmath>
#include <limits>

namespace holdfast::testing::types {

enum class Mood { glad, sad };

struct Cents {
    std::int64_t count{};
};

struct TicketId {
    std::int64_t number{};
};

}  // namespace holdfast::testing::types

template <>
struct holdfast::Codec<holdfast::testing::types::Mood> {
    using Mood = testing::types::Mood;
    static constexpr Label<Mood> labels[] = {{Mood::glad, "Glad"}, {Mood::sad, "so sad"}};
};

template <>
struct holdfast::Codec<holdfast::testing::types::Cents> {
    static Decimal store(const testing::types::Cents& cents) { return Decimal{cents.count}.divide(100, 2); }
    static testing::types::Cents load(const Decimal& amount) { return {(amount * 100).to_int64()}; }
};

template <>
struct holdfast::Codec<holdfast::testing::types::TicketId> {
    static std::int64_t store(const testing::types::TicketId& id) { return id.number; }
    static testing::types::TicketId load(std::int64_t number) { return {number}; }
};

namespace holdfast::testing::types {

using namespace std::chrono_literals;

template <class T>
struct Cell {
    int id{};
    T value{};
    int edits{};
};

/// A table whose column `value` has the SQL `type`, and rows from 1 on that hold `literals`.
template <class T>
Site cells(Route route, const std::string& type, const Texts& literals = {}, std::string script = "") {
    Model model;
    model.entity<Cell<T>>("cells")
        .key(&Cell<T>::id, "id")
        .column(&Cell<T>::value, "value")
        .column(&Cell<T>::edits, "edits");
    script += "; CREATE TABLE cells (id serial PRIMARY KEY, edits int DEFAULT 0, value " + type + ");";
    for (const std::string& literal : literals) {
        script += "INSERT INTO cells (value) VALUES (" + literal + ");";
    }
    return {script, model, route};
}

Texts stored_values(Site& site) {
    return site.raw.rows("SELECT value FROM cells ORDER BY id");
}

/// The values survive an edit of another column, and being copied to new rows.
template <class T>
void check_carried(Route route, const std::string& type, const Texts& literals, const std::string& script = "") {
    CAPTURE(type);
    Site site = cells<T>(route, type, literals, script);
    const Texts before = stored_values(site);
    site.store([](auto& tx) {
        for (Cell<T>& cell : tx.template edit_all<Cell<T>>()) {
            ++cell.edits;
            tx.add(Cell<T>{.value = cell.value});
        }
    });
    CHECK(site.raw.rows("SELECT value FROM cells WHERE edits = 1 ORDER BY id") == before);
    CHECK(site.raw.rows("SELECT value FROM cells WHERE edits = 0 ORDER BY id") == before);
}

void check_names_cell(const Error& error, const std::string& key) {
    CHECK(error.facts().table == "cells");
    CHECK(error.facts().column == "value");
    CHECK(error.facts().key == key);
    CHECK_CONTAINS(error.what(), "cells.value of row " + key);
}

template <class T>
void check_unloadable(const std::string& type, const std::string& literal) {
    CAPTURE(literal);
    const Site site = cells<T>(Route::direct, type, {literal});
    check_names_cell(thrown<ValueError>([&] { site.db.read<Cell<T>>(1); }), "1");
    check_names_cell(thrown<ValueError>([&] { site.db.select<Cell<T>>(); }), "1");
    check_names_cell(site.refusal<ValueError>([](BusinessTransaction& tx) { tx.edit<Cell<T>>(1); }), "1");
}

template <class T>
void check_unstorable(Route route, const std::string& type, const T& good, const T& bad) {
    CAPTURE(type);
    Site site = cells<T>(route, type);
    for (const int rows : {1, 20}) {
        check_names_cell(site.refusal<ValueError>([&](BusinessTransaction& tx) {
            for (int id = 1; id <= rows; ++id) {
                tx.add(Cell<T>{id, id == rows ? bad : good});
            }
        }),
                         std::to_string(rows));
    }
    CHECK(stored_values(site).empty());
}

TEST_CASE("numeric values keep their digits and their scale") {
    const Route route = each_route();
    check_carried<Decimal>(route, "numeric", {"0.177450", "'NaN'", "'-Infinity'", "1e100"});
    check_carried<Decimal>(route, "numeric(55,19)", {"99999999999"});
    check_carried<Decimal>(route, "numeric(10,2)", {"'NaN'"});
    check_carried<std::int64_t>(route, "numeric(10,2)", {"5"});
    check_carried<std::uint64_t>(route, "numeric(20)", {"18446744073709551615"});
}

TEST_CASE("the server's rounding is read back, and causes no conflict later") {
    Site site = cells<Decimal>(each_route(), "numeric(10,2)", {"0"});
    auto done = site.store([](BusinessTransaction& tx) { tx.edit<Cell<Decimal>>(1).value = Decimal{"1.005"}; });
    const auto& rounded = done.read<Cell<Decimal>>(1);
    CHECK(rounded.value.str() == "1.01");
    const ETag etag = done.etag(rounded);
    site.store([&](BusinessTransaction& tx) { ++tx.edit<Cell<Decimal>>(1, etag).edits; });
    CHECK(site.raw.rows("SELECT value, edits FROM cells") == Texts{"1.01|1"});
}

TEST_CASE("infinite, ancient and far-off dates stay as they are") {
    const Route route = each_route();
    const Texts literals{"'infinity'", "'-infinity'", "'0044-03-15 BC'", "'12000-01-02'"};
    check_carried<Date>(route, "date", literals);
    check_carried<Timestamp>(route, "timestamptz", literals);
    check_carried<LocalTimestamp>(route, "timestamp", literals);
}

TEST_CASE("dates and instants do not depend on the server's style or zone, even if those change under a draft") {
    const Timestamp instant = Date{2024y / 3 / 4} + 23h + 30min + 123456us;
    struct Moment {
        int id{};
        std::chrono::year_month_day day{};
        Timestamp at{};
    };
    Model model;
    model.entity<Moment>("moments").key(&Moment::id, "id").column(&Moment::day, "day").column(&Moment::at, "at");
    Site site{
        "CREATE TABLE moments (id int PRIMARY KEY, day date, at timestamptz);"
        "INSERT INTO moments VALUES (1, '2024-03-04', '2020-01-01')",
        model, Route::direct};
    auto tx = site.db.begin("ann");
    tx.edit<Moment>(1).at = instant;
    tx.add(Moment{2, 2024y / 3 / 4, instant});
    const std::string draft = tx.suspend();

    const std::string alter = "ALTER DATABASE " + quote_identifier(site.raw.name());
    site.raw.run(alter + " SET DateStyle = German;" + alter + " SET TimeZone = 'America/St_Johns'");
    const Database elsewhere{site.raw.url(), model};
    auto later = elsewhere.resume(draft, "ann");
    later.commit();
    CHECK(site.raw.rows("SELECT day, at FROM moments") == Texts(2, "2024-03-04|2024-03-04 23:30:00.123456+00"));
    CHECK(elsewhere.read<Moment>(2).day == 2024y / 3 / 4);
    CHECK(site.db.read<Moment>(1).at == instant);
}

TEST_CASE("doubles keep every bit, and an untouched NaN is no change") {
    using Limits = std::numeric_limits<double>;
    const std::vector<double> values{0.1 + 0.2,          Limits::min(),       Limits::max(),      -0.0,
                                     Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()};
    const Site site = cells<double>(each_route(), "float8");
    site.store([&](BusinessTransaction& tx) {
        for (const double value : values) {
            tx.add(Cell<double>{.value = value});
        }
    });
    const auto loaded = each(site.db.select<Cell<double>>(), &Cell<double>::value);
    REQUIRE(loaded.size() == values.size());
    for (std::size_t index = 0; index + 1 < values.size(); ++index) {
        CHECK(std::bit_cast<std::uint64_t>(loaded[index]) == std::bit_cast<std::uint64_t>(values[index]));
    }
    CHECK(std::isnan(loaded.back()));
    auto untouched = site.stage([](BusinessTransaction& tx) { tx.edit_all<Cell<double>>(); });
    CHECK(untouched.changes().empty());
    untouched.commit();
}

TEST_CASE("awkward array elements, empty arrays and NULL arrays all stay distinct") {
    using Array = std::optional<std::vector<Value>>;
    const std::vector<Array> arrays{std::vector<Value>{"NULL", std::nullopt, "", "a;b", "a,b", "\"", "\\", "{}"},
                                    std::vector<Value>{}, std::nullopt};
    Site site = cells<Array>(each_route(), "text[]");
    site.store([&](BusinessTransaction& tx) {
        for (const Array& array : arrays) {
            tx.add(Cell<Array>{.value = array});
        }
    });
    CHECK(stored_values(site) == Texts{R"({"NULL",NULL,"",a;b,"a,b","\"","\\","{}"})", "{}", "NULL"});
    CHECK(each(site.db.select<Cell<Array>>(), &Cell<Array>::value) == arrays);
}

TEST_CASE("any other column type is carried as text") {
    const Route route = each_route();
    check_carried<std::string>(route, "inet", {"'10.0.0.1/8'"});
    check_carried<std::string>(route, "point", {"'(0.1,2)'"});
    check_carried<std::string>(route, "bit(3)", {"'101'"});
    check_carried<std::string>(route, "char(4)", {"'ab'"});
    check_carried<std::string>(route, "tstzrange", {"'[2024-03-04 23:30+00,)'"});
    check_carried<std::string>(route, "pair", {"'(1,\"a b\")'", "'(,)'"}, "CREATE TYPE pair AS (n int, t text)");
    check_carried<std::vector<std::vector<int>>>(route, "int[][]", {"'{{1,2},{3,4}}'"});
    check_carried<std::chrono::seconds>(route, "interval", {"'90 minutes'"});
}

TEST_CASE("a stored value that its member cannot hold is an error that names table, column and key") {
    check_unloadable<std::int16_t>("integer", "40000");
    check_unloadable<std::int64_t>("numeric", "1.5");
    check_unloadable<std::int64_t>("numeric", "'NaN'");
    check_unloadable<std::int64_t>("bigint", "NULL");
    check_unloadable<Texts>("text[]", "'{a,NULL}'");
    check_unloadable<Mood>("text", "'cross'");
    check_unloadable<std::chrono::seconds>("interval", "'1 month'");
}

TEST_CASE("a value that its column cannot hold is an error that names table, column and key") {
    const Route route = each_route();
    check_unstorable<std::int64_t>(route, "smallint", 1, 40000);
    check_unstorable<Decimal>(route, "numeric(4,2)", 1, 100);
    check_unstorable<std::string>(route, "varchar(3)", "äöü", "abcd");
    check_unstorable<std::string>(route, "varchar(3)", "abc", "abc ");
    check_unstorable<std::string>(route, "text", "ab", std::string{"ab\0cd", 5});
    check_unstorable<std::string>(route, "inet", "10.0.0.1", "nowhere");
    check_unstorable<std::string>(route, "jsonb", "{}", "{");
}

TEST_CASE("a NUL never cuts a key short, and is an ordinary byte in bytea") {
    struct Blob {
        std::string name{};
        Bytes content{};
    };
    Model model;
    model.entity<Blob>("blobs").key(&Blob::name, "name").column(&Blob::content, "content");
    Site site{"CREATE TABLE blobs (name text PRIMARY KEY, content bytea); INSERT INTO blobs VALUES ('ab', '')", model};
    const std::string name{"ab\0cd", 5};
    CHECK_THROWS_AS(site.db.find<Blob>(name), ValueError);
    CHECK_THROWS_AS(site.db.select<Blob>(field(&Blob::name) == name), ValueError);
    CHECK_THROWS_AS(site.store([&](BusinessTransaction& tx) { tx.remove<Blob>(name); }), ValueError);
    CHECK_THROWS_AS(site.store([&](BusinessTransaction& tx) { tx.add(Blob{name}); }), ValueError);
    CHECK_THROWS_AS(site.store([&](BusinessTransaction& tx) { tx.lock(name); }), Error);

    const auto bytes = std::as_bytes(std::span{name});
    site.store([&](BusinessTransaction& tx) { tx.edit<Blob>("ab").content.assign(bytes.begin(), bytes.end()); });
    CHECK(site.raw.rows("SELECT name, content FROM blobs") == Texts{"ab|\\x6162006364"});
}

TEST_CASE("enums, their arrays and domains work under quoted names in a schema that is not on the path") {
    struct Order {
        int id{};
        std::string user{};
        Mood mood{};
        std::vector<Mood> history{};
        int amount{};
        Mood last{};
    };
    Model model;
    model.entity<Order>("Sales.Order")
        .key(&Order::id, "Id")
        .column(&Order::user, "user")
        .column(&Order::mood, "Mood")
        .column(&Order::history, "a \"history\"")
        .column(&Order::amount, "amount")
        .column(&Order::last, "last");
    Site site{R"(CREATE SCHEMA "Sales"; CREATE TYPE "Sales"."MOOD" AS ENUM ('Glad', 'so sad');
        CREATE DOMAIN "Sales"."Positive" AS integer CHECK (VALUE > 0); CREATE DOMAIN "Sales".feeling AS "Sales"."MOOD";
        CREATE TABLE "Sales"."Order" ("Id" serial PRIMARY KEY, "user" text, "Mood" "Sales"."MOOD",
            "a ""history""" "Sales"."MOOD"[], amount "Sales"."Positive", last "Sales".feeling))",
              model};
    site.store([](BusinessTransaction& tx) {
        for (int amount = 1; amount <= 24; ++amount) {
            tx.add(Order{.user = "ann", .mood = amount % 2 == 0 ? Mood::glad : Mood::sad, .amount = amount});
        }
    });
    site.store([](BusinessTransaction& tx) {
        for (Order& order : tx.edit_all<Order>(field(&Order::mood) == Mood::sad)) {
            order.history = {Mood::sad, Mood::glad};
            order.last = order.mood;
            order.mood = Mood::glad;
        }
        tx.remove<Order>(2);
    });
    CHECK(site.raw.rows(R"(SELECT * FROM "Sales"."Order" ORDER BY 1 LIMIT 2)") ==
          Texts{R"(1|ann|Glad|{"so sad",Glad}|1|so sad)", R"(3|ann|Glad|{"so sad",Glad}|3|so sad)"});
    CHECK(site.db.count<Order>(field(&Order::mood).in({Mood::glad}) && field(&Order::amount) > 0) == 23);
    CHECK(site.db.count<Order>(field(&Order::last) == Mood::sad) == 12);
    CHECK(site.db.count<Order>(field(&Order::last).contains("sad")) == 12);
    CHECK(site.db.count<Order>(field(&Order::history) == std::vector{Mood::sad, Mood::glad}) == 12);
    CHECK(site.db.count<Order>(field(&Order::history).in({{Mood::sad, Mood::glad}, {Mood::sad}})) == 12);
    CHECK(site.db.max(&Order::last) == Mood::sad);

    const auto error = site.refusal<ConstraintViolation>([](BusinessTransaction& tx) { tx.edit<Order>(1).amount = 0; });
    CHECK(error.facts().sqlstate == "23514");
    CHECK(error.facts().column == "amount");
}

TEST_CASE("a codec makes a type of one's own a column, a drawn key and an operand") {
    struct Ticket {
        TicketId id{};
        Cents price{};
    };
    Model model;
    model.entity<Ticket>("tickets").key(&Ticket::id, "id").column(&Ticket::price, "price");
    Site site{"CREATE TABLE tickets (id bigserial PRIMARY KEY, price numeric(8,2))", model};
    site.store([](BusinessTransaction& tx) { CHECK(tx.add(Ticket{.price = {1250}}).id.number == 1); });
    site.store([](BusinessTransaction& tx) { ++tx.edit<Ticket>(TicketId{1}).price.count; });
    CHECK(site.raw.rows("SELECT * FROM tickets") == Texts{"1|12.51"});
    CHECK(site.db.sum(&Ticket::price, field(&Ticket::price) > Cents{1250}).count == 1251);
}

}  // namespace holdfast::testing::types
