#include "yard.hpp"

#include <algorithm>

namespace holdfast::testing::exclusions {

/// A kind of constraint on `boats.name`, with SQL for the name of the number `n`, and another spelling of that.
struct Kind {
    std::string script;
    std::string stored;
    std::string respelled;
};

const std::vector<Kind> kinds{
    {"CREATE EXTENSION citext; ALTER TABLE boats ALTER name TYPE citext, ADD UNIQUE (name)", "'a' || n", "'A' || n"},
    {"CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);"
     "CREATE UNIQUE INDEX ON boats (name COLLATE loose)",
     "'a' || n", "'A' || n"},
    {"CREATE UNIQUE INDEX ON boats (lower(name))", "'a' || n", "'A' || n"},
    {"ALTER TABLE boats ADD code text UNIQUE GENERATED ALWAYS AS (lower(name)) STORED", "'a' || n", "'A' || n"},
    {"ALTER TABLE boats ADD yard int DEFAULT 1, ADD gone date; CREATE UNIQUE INDEX ON boats (yard, name) WHERE gone IS "
     "NULL",
     "'a' || n", "'a' || n"},
    {"ALTER TABLE boats ALTER name TYPE numeric(8, 1) USING NULL, ADD UNIQUE (name)", "n", "n + 0.01"},
    {"ALTER TABLE boats ALTER name TYPE int4range USING NULL, ADD EXCLUDE USING gist (name WITH &&)",
     "int4range(n * 9, n * 9 + 5)", "int4range(n * 9 + 1, n * 9 + 6)"},
    {"ALTER TABLE boats ALTER name TYPE int4range USING NULL, ADD EXCLUDE USING gist (name WITH &&) DEFERRABLE",
     "int4range(n * 9, n * 9 + 5)", "int4range(n * 9 + 1, n * 9 + 6)"},
    {"DROP TABLE boats; CREATE TABLE boats (id int PRIMARY KEY, name text, other int) PARTITION BY RANGE (id);"
     "CREATE TABLE low PARTITION OF boats FOR VALUES FROM (0) TO (99); CREATE UNIQUE INDEX ON low (name)",
     "'a' || n", "'a' || n"}};

TEST_CASE("each row of a chain takes its neighbour's value, by the database's own idea of equal") {
    for (const Kind& kind : kinds) {
        CAPTURE(kind.script);
        Yard yard{boats_table + trips_table + "TRUNCATE boats;" + kind.script, boats_and_trips()};
        const Texts names = yard.raw.rows("SELECT " + kind.respelled + " FROM generate_series(0, 21) n");
        for (const int count : {3, 20}) {
            for (const int step : {1, -1}) {
                yard.raw.run("TRUNCATE boats; INSERT INTO boats (id, name) SELECT n, " + kind.stored +
                             " FROM generate_series(1, " + std::to_string(count) + ") n");
                const auto shift = [&](int first, int last) -> Work {
                    return [&, first, last](BusinessTransaction& tx) {
                        for (int id = first; id <= last; ++id) {
                            const int neighbour = id + step;
                            tx.edit<Boat>(id).name = names.at(static_cast<std::size_t>(neighbour));
                        }
                    };
                };
                yard.refusal<ConstraintViolation>(step > 0 ? shift(1, count - 1) : shift(2, count));
                CHECK_NOTHROW(yard.store(shift(1, count)));
            }
        }
    }
}

TEST_CASE("NULL is freed first where it counts as a value") {
    if (TestDatabase{}.value<int>("SHOW server_version_num") < 150000) {
        return;
    }
    Yard yard{boats_table + trips_table +
                  "UPDATE boats SET name = NULL WHERE id = 2;"
                  "ALTER TABLE boats ADD UNIQUE NULLS NOT DISTINCT (name)",
              boats_and_trips()};
    yard.store([](BusinessTransaction& tx) {
        tx.edit<Boat>(1).name.reset();
        tx.edit<Boat>(2).name = "c";
    });
    CHECK(yard.raw.rows("SELECT name FROM boats ORDER BY id") == Texts{"NULL", "c"});
}

TEST_CASE("a row that others refer to gives way to a new one under a partial index") {
    Yard yard{boats_table + trips_table +
                  "CREATE UNIQUE INDEX ON boats ((true)) WHERE name = 'a';"
                  "ALTER TABLE trips ADD FOREIGN KEY (other) REFERENCES boats; INSERT INTO trips VALUES (7, '', 1)",
              boats_and_trips()};
    yard.store([](BusinessTransaction& tx) {
        tx.add(Boat{3, "a"});
        tx.edit<Trip>(7).other = 3;
        tx.remove<Boat>(1);
    });
    CHECK(yard.raw.rows("SELECT b.id, b.name FROM trips t JOIN boats b ON b.id = t.other") == Texts{"3|a"});
}

TEST_CASE("a violation that no order could avoid costs no further trip, and a swap still fails by name") {
    Yard yard{boats_table + trips_table + "CREATE UNIQUE INDEX one_name ON boats (lower(name))", boats_and_trips()};
    auto twice = yard.as_clerk(rename_boat(1, "B"));
    yard.trips = 0;
    CHECK_THROWS_AS(twice.commit(), ConstraintViolation);
    CHECK(yard.trips <= 2);
    const auto swap = [](BusinessTransaction& tx) { std::swap(tx.edit<Boat>(1).name, tx.edit<Boat>(2).name); };
    CHECK(yard.refusal<ConstraintViolation>(swap).facts().constraint == "one_name");
}

TEST_CASE("a key is deferred though another table's key has its name") {
    Yard yard{boats_table + trips_table +
                  "TRUNCATE boats;"
                  "ALTER TABLE boats ALTER other SET NOT NULL, ADD CONSTRAINT fk FOREIGN KEY (other) REFERENCES trips "
                  "DEFERRABLE;"
                  "ALTER TABLE trips ALTER other SET NOT NULL, ADD CONSTRAINT fk FOREIGN KEY (other) REFERENCES boats",
              boats_and_trips()};
    CHECK_NOTHROW(yard.store([](BusinessTransaction& tx) {
        tx.add(Boat{1, "a", 7});
        tx.add(Trip{7, "a", 1});
    }));
}

struct Stop {
    int id{};
    bool main{};
};

struct Route {
    int id{};
    std::vector<Stop> stops{};
};

/// Routes 1 and 2 have `count` stops each, and the last is the main one.
Yard routes(const std::string& place, int count,
            const std::string& more = "ALTER TABLE stops ADD UNIQUE (route, place)") {
    Model model;
    model.entity<Route>("routes").key(&Route::id, "id").children(&Route::stops, "stops", "route", [](auto& stop) {
        stop.key(&Stop::id, "id").column(&Stop::main, "main").position("place");
    });
    const std::string last = std::to_string(count);
    return {
        "CREATE TABLE routes (id int PRIMARY KEY); INSERT INTO routes VALUES (1), (2);"
        "CREATE TABLE stops (id serial PRIMARY KEY, route int REFERENCES routes, main bool, place " +
            place +
            ");"
            "INSERT INTO stops (route, main, place) SELECT r.id, n = " +
            last + ", n FROM routes r, generate_series(1, " + last +
            ") n;"
            "ANALYZE stops;" +
            more,
        model};
}

void check_reorder(Yard& yard, const std::function<void(std::vector<Stop>&)>& reorder) {
    Texts expected;
    yard.store([&](BusinessTransaction& tx) {
        for (const int id : {1, 2}) {
            std::vector<Stop>& stops = tx.edit<Route>(id).stops;
            reorder(stops);
            for (std::size_t index = 0; index < stops.size(); ++index) {
                expected.push_back(std::to_string(stops[index].id) + '|' + std::to_string(index + 1));
            }
        }
    });
    CHECK(yard.raw.rows("SELECT id, place FROM stops ORDER BY route, place") == expected);
}

void reverse(std::vector<Stop>& stops) {
    std::ranges::reverse(stops);
}

TEST_CASE("a flag moves between children in either direction, also while they are reordered") {
    Yard yard = routes("int", 3,
                       "ALTER TABLE stops ADD UNIQUE (route, place); CREATE UNIQUE INDEX ON stops (route) WHERE main");
    for (const std::size_t main : {0U, 2U, 1U, 0U}) {
        check_reorder(yard, [&](std::vector<Stop>& stops) {
            for (Stop& stop : stops) {
                stop.main = &stop == &stops[main];
            }
        });
    }
    check_reorder(yard, [](std::vector<Stop>& stops) {
        std::swap(stops[0].main, stops[1].main);
        std::swap(stops[1], stops[2]);
    });
}

TEST_CASE("children are reordered with whichever spare position the table allows") {
    for (const char* place :
         {"int NOT NULL CHECK (place BETWEEN 0 AND 9)", "int NOT NULL CHECK (place BETWEEN 1 AND 10)",
          "int NOT NULL CHECK (place < 10 AND place <> 0)", "int CHECK (place BETWEEN 1 AND 9)"}) {
        for (const char* unique : {"ALTER TABLE stops ADD UNIQUE (route, place)",
                                   "CREATE UNIQUE INDEX ON stops (route, place) WHERE id > 0"}) {
            INFO(place << unique);
            Yard yard = routes(place, 9, unique);
            check_reorder(yard, reverse);
            check_reorder(yard, [](std::vector<Stop>& stops) { std::ranges::rotate(stops, stops.begin() + 3); });
            check_reorder(yard, [](std::vector<Stop>& stops) { std::swap(stops[0], stops[1]); });
        }
    }
    Yard full = routes("int NOT NULL CHECK (place BETWEEN 1 AND 9)", 9);
    CHECK_CONTAINS(thrown<ConstraintViolation>([&] { check_reorder(full, reverse); }).what(), "spare position");
}

TEST_CASE("a long list is reversed in a few statements") {
    for (const char* mode : {"", " DEFERRABLE", ", ADD CHECK (place <= 1000)"}) {
        Yard yard = routes("int", 1000, "ALTER TABLE stops ADD UNIQUE (route, place)" + std::string{mode} + R"(;
            CREATE SEQUENCE updates;
            CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM nextval(''updates''); RETURN NULL; END';
            CREATE TRIGGER tally AFTER UPDATE ON stops EXECUTE FUNCTION tally())");
        check_reorder(yard, reverse);
        CHECK(yard.raw.value<int>("SELECT last_value FROM updates") <= 3);
    }
}

}  // namespace holdfast::testing::exclusions
