#include "site.hpp"

#include <algorithm>
#include <atomic>
#include <barrier>
#include <future>

namespace holdfast::testing::write_order {

struct Book {
    int id{};
    std::string title{};
};

Site books(Route route, const std::string& unique) {
    Model model;
    model.entity<Book>("books").key(&Book::id, "id").column(&Book::title, "title").version("version");
    return {
        "CREATE TABLE books (id int PRIMARY KEY, title text NOT NULL, version int DEFAULT 1);"
        "INSERT INTO books VALUES (1, 'X'), (2, 'Y');" +
            unique,
        model, route};
}

const std::string unique_title = "ALTER TABLE books ADD CONSTRAINT one_title UNIQUE (title) ";

void swap_titles(BusinessTransaction& tx) {
    std::swap(tx.edit<Book>(1).title, tx.edit<Book>(2).title);
}

TEST_CASE("rows swap a unique value if the constraint is deferrable") {
    const Route route = each_route();
    for (const char* mode : {"DEFERRABLE INITIALLY DEFERRED", "DEFERRABLE"}) {
        Site site = books(route, unique_title + mode);
        site.store(swap_titles);
        CHECK(site.raw.rows("SELECT * FROM books ORDER BY id") == Texts{"1|Y|2", "2|X|2"});
        const auto twice = site.refusal<ConstraintViolation>([](BusinessTransaction& tx) { tx.add(Book{3, "X"}); });
        CHECK(twice.facts().constraint == "one_title");
    }
}

TEST_CASE("a swap under a plain unique constraint fails by its name and changes nothing") {
    Site site = books(each_route(), unique_title);
    const auto error = site.refusal<ConstraintViolation>(swap_titles);
    CHECK(error.facts().sqlstate == "23505");
    CHECK_CONTAINS(error.what(), "one_title");
    CHECK(site.raw.rows("SELECT * FROM books ORDER BY id") == Texts{"1|X|1", "2|Y|1"});
}

TEST_CASE("a unique value is freed and used again in one commit") {
    const Route route = each_route();
    for (const std::string& unique : {unique_title, std::string{"CREATE UNIQUE INDEX ON books (lower(title))"}}) {
        Site site = books(route, unique);
        const auto stored = [&] { return site.raw.rows("SELECT id, title FROM books ORDER BY id"); };
        site.store([](BusinessTransaction& tx) {
            tx.add(Book{3, "X"});
            tx.remove<Book>(1);
        });
        CHECK(stored() == Texts{"2|Y", "3|X"});
        site.store([](BusinessTransaction& tx) {
            tx.remove<Book>(3);
            tx.add(Book{3, "X"});
        });
        CHECK(stored() == Texts{"2|Y", "3|X"});
        site.store([](BusinessTransaction& tx) {
            tx.add(Book{1, "X"});
            tx.edit<Book>(3).title = "Z";
        });
        CHECK(stored() == Texts{"1|X", "2|Y", "3|Z"});
    }
}

TEST_CASE("a chain of renames is written from its free end") {
    Site site = books(each_route(), unique_title);
    site.store([](BusinessTransaction& tx) {
        tx.edit<Book>(1).title = "Y";
        tx.edit<Book>(2).title = "Z";
    });
    CHECK(site.raw.rows("SELECT title FROM books ORDER BY id") == Texts{"Y", "Z"});
}

TEST_CASE("children are cleared and added again under the same numbers") {
    struct Line {
        int id{};
        int number{};
    };
    struct Order {
        int id{};
        std::vector<Line> lines{};
    };
    Model model;
    model.entity<Order>("orders").key(&Order::id, "id").children(&Order::lines, "lines", "order_id", [](auto& line) {
        line.key(&Line::id, "id").column(&Line::number, "number");
    });
    Site site{
        "CREATE TABLE orders (id int PRIMARY KEY); INSERT INTO orders VALUES (1);"
        "CREATE TABLE lines (id serial PRIMARY KEY, order_id int, number int, UNIQUE (order_id, number));"
        "INSERT INTO lines (order_id, number) VALUES (1, 1), (1, 2)",
        model};
    site.store([](BusinessTransaction& tx) { tx.edit<Order>(1).lines = {{.number = 2}, {.number = 1}}; });
    CHECK(site.raw.rows("SELECT id, number FROM lines ORDER BY id") == Texts{"3|2", "4|1"});
}

template <int Tag>
struct Node {
    int id{};
    std::optional<int> other{};
};
using Person = Node<0>;
using Car = Node<1>;

/// Two tables, each with a column `other`, which `alterations` make refer to something.
Site people_and_cars(Route route, const std::string& alterations) {
    Model model;
    model.entity<Car>("cars").key(&Car::id, "id").column(&Car::other, "other").version("version");
    model.entity<Person>("people").key(&Person::id, "id").column(&Person::other, "other").version("version");
    return {
        "CREATE TABLE people (id int PRIMARY KEY, other int, version int);"
        "CREATE TABLE cars (id int PRIMARY KEY, other int, version int);" +
            alterations,
        model, route};
}

Texts everything(Site& site) {
    return site.raw.rows("SELECT 'person', * FROM people UNION ALL SELECT 'car', * FROM cars ORDER BY 1, 2");
}

TEST_CASE("rows of one table are inserted parents first and removed children first") {
    Site site = people_and_cars(each_route(), "ALTER TABLE people ADD FOREIGN KEY (other) REFERENCES people");
    std::vector ids{1, 2, 3};
    do {
        site.store([&](BusinessTransaction& tx) {
            tx.add(Person{ids[2], ids[1]});
            tx.add(Person{ids[1], ids[0]});
            tx.add(Person{ids[0], ids[0]});
        });
        CHECK(everything(site).size() == 3);
        site.store([&](BusinessTransaction& tx) {
            for (const int id : ids) {
                tx.remove<Person>(id);
            }
        });
        CHECK(everything(site).empty());
    } while (std::next_permutation(ids.begin(), ids.end()));
}

TEST_CASE("the order of tables comes from the database's foreign keys, not from the mapping") {
    Site site = people_and_cars(each_route(), "ALTER TABLE cars ADD FOREIGN KEY (other) REFERENCES people");
    site.store([](BusinessTransaction& tx) {
        tx.add(Car{1, 5});
        tx.add(Person{5});
    });
    site.store([](BusinessTransaction& tx) {
        tx.remove<Person>(5);
        tx.edit<Car>(1).other = 6;
        tx.add(Person{6});
    });
    CHECK(everything(site) == Texts{"car|1|6|2", "person|6|NULL|1"});
    site.store([](BusinessTransaction& tx) {
        tx.remove<Person>(6);
        tx.remove<Car>(1);
    });
    CHECK(everything(site).empty());
}

const std::string cycle =
    "ALTER TABLE cars ALTER other SET NOT NULL, ADD FOREIGN KEY (other) REFERENCES people;"
    "ALTER TABLE people ADD FOREIGN KEY (other) REFERENCES cars ";

void add_pair(BusinessTransaction& tx) {
    tx.add(Car{2, 1});
    tx.add(Person{1, 2});
}

TEST_CASE("a cycle is broken at a nullable or a deferrable reference") {
    const Route route = each_route();
    for (const char* rest : {"", "ON DELETE SET NULL", "ON DELETE RESTRICT DEFERRABLE",
                             "DEFERRABLE, ALTER other SET NOT NULL", "INITIALLY DEFERRED, ALTER other SET NOT NULL"}) {
        CAPTURE(rest);
        Site site = people_and_cars(route, cycle + rest);
        auto added = site.store(add_pair);
        CHECK(added.read<Person>(1).other == 2);
        CHECK(everything(site) == Texts{"car|2|1|1", "person|1|2|1"});
        site.store([](BusinessTransaction& tx) {
            tx.remove<Person>(1);
            tx.remove<Car>(2);
        });
        CHECK(everything(site).empty());
    }
}

TEST_CASE("a cycle that nothing can break is an error that names its tables") {
    Site site = people_and_cars(each_route(), cycle + ", ALTER other SET NOT NULL");
    CHECK_CONTAINS(site.refusal<UsageError>(add_pair).what(), "cars and people");
    CHECK(everything(site).empty());
}

TEST_CASE("commits that edit the same rows in opposite orders have one winner and never deadlock") {
    Model model;
    model.entity<Car>("cars").key(&Car::id, "id").column(&Car::other, "other").version("version");
    model.entity<Person>("people").key(&Person::id, "id").column(&Person::other, "other").version("version");
    TestDatabase& raw = reset_database(
        "CREATE TABLE people AS SELECT generate_series(1, 2) id, 0 other, 1 AS version; ALTER TABLE people ADD UNIQUE "
        "(id);"
        "CREATE TABLE cars AS SELECT 1 id, 0 other, 1 AS version; ALTER TABLE cars ADD UNIQUE (id)");
    std::atomic<int> deadlocks = 0;
    const Observer observer{[&](const Event& event) {
        deadlocks += event.kind == Event::Kind::round_trip && event.text == "40P01" ? 1 : 0;
    }};
    const Database db{raw.url(), model, {.pool = {.observer = observer}}};
    const std::vector<Work> edits{[](BusinessTransaction& tx) { ++*tx.edit<Person>(1).other; },
                                  [](BusinessTransaction& tx) { ++*tx.edit<Person>(2).other; },
                                  [](BusinessTransaction& tx) { ++*tx.edit<Car>(1).other; }};
    for (int round = 0; round < 200; ++round) {
        auto forwards = db.begin("ann");
        auto backwards = db.begin("bo");
        for (std::size_t index = 0; index < edits.size(); ++index) {
            edits[index](forwards);
            edits[edits.size() - 1 - index](backwards);
        }
        std::barrier start{2};
        const auto wins = [&](BusinessTransaction& tx) {
            start.arrive_and_wait();
            try {
                tx.commit();
                return true;
            } catch (const Conflict&) {
                return false;
            }
        };
        auto rival = std::async(std::launch::async, wins, std::ref(backwards));
        const bool won = wins(forwards);
        REQUIRE(won != rival.get());
        REQUIRE(deadlocks == 0);
    }
    CHECK(raw.rows("SELECT other FROM people UNION ALL SELECT other FROM cars") == Texts(3, "200"));
}

}  // namespace holdfast::testing::write_order
