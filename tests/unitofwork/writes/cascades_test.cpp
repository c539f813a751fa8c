#include "yard.hpp"

namespace holdfast::testing::hidden_cascades {

const std::string one_trip = "INSERT INTO trips VALUES (7, 'a', 1);";
const std::string hiding_policy =
    "ALTER TABLE trips ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON trips USING (id <> 7);";

std::string parted(const std::string& table) {
    return "CREATE TABLE " + table +
           " (id int PRIMARY KEY, name text, other int) PARTITION BY RANGE (id);"
           "CREATE TABLE " +
           table + "_low PARTITION OF " + table +
           " FOR VALUES FROM (0) TO (10);"
           "CREATE TABLE " +
           table + "_high PARTITION OF " + table + " DEFAULT;";
}

void check_trip_is_spared(Yard& yard, const Work& work) {
    CHECK(yard.refusal<ConstraintViolation>(work).facts().table == "trips");
    CHECK(yard.raw.rows("TABLE trips") == Texts{"7|a|1"});
}

TEST_CASE("a cascade is refused though the role cannot see what it reaches, and passes where it reaches nothing") {
    for (const char* action : {"CASCADE", "SET NULL", "SET DEFAULT"}) {
        const std::string tables = boats_table + trips_table + one_trip +
                                   "ALTER TABLE boats ADD UNIQUE (name);"
                                   "ALTER TABLE trips ADD FOREIGN KEY (other) REFERENCES boats ON DELETE " +
                                   action + ", ADD FOREIGN KEY (name) REFERENCES boats (name) ON UPDATE " + action +
                                   ';';
        for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
                 {hiding_policy, ""}, {"", hiding_policy}, {"", "REVOKE ALL ON trips FROM clerk"}}) {
            INFO(action << before << after);
            Yard yard{tables + before, boats_and_trips(), after};
            check_trip_is_spared(yard, rename_boat(1, "c"));
            yard.store(rename_boat(2, "c"));
            yard.raw.run("ALTER TABLE trips DROP CONSTRAINT trips_name_fkey");
            check_trip_is_spared(yard, remove_boat(1));
            yard.store(remove_boat(2));
        }
    }
}

TEST_CASE("a cascade is followed through partitions") {
    const std::string rows = "INSERT INTO boats VALUES (1, 'a'), (2, 'b');" + one_trip;
    for (const char* key :
         {"trips_low ADD FOREIGN KEY (other) REFERENCES boats", "trips ADD FOREIGN KEY (other) REFERENCES boats_low",
          "trips ADD FOREIGN KEY (other) REFERENCES boats"}) {
        CAPTURE(key);
        Yard yard{parted("boats") + parted("trips") + rows + "ALTER TABLE " + key + " ON DELETE CASCADE",
                  boats_and_trips()};
        check_trip_is_spared(yard, remove_boat(1));
        yard.store([](BusinessTransaction& tx) {
            tx.remove<Boat>(1);
            tx.edit<Trip>(7).other = 2;
        });
        CHECK(yard.raw.rows("TABLE trips") == Texts{"7|a|2"});
    }
}

TEST_CASE("a cascade is followed into a table that is partitioned by inheritance") {
    Yard yard{boats_table + trips_table +
                  "CREATE TABLE low (CHECK (id < 10), FOREIGN KEY (other) REFERENCES boats ON DELETE CASCADE) INHERITS "
                  "(trips);"
                  "INSERT INTO low VALUES (7, 'a', 1)",
              boats_and_trips()};
    check_trip_is_spared(yard, remove_boat(1));
    yard.store(remove_boat(2));
}

TEST_CASE("a cascade is followed from under a view, and into one that has a lock") {
    Model model;
    map_thing<Boat>(model, "fleet");
    map_thing<Trip>(model, "plans").locking(Locking::exclusive_write);
    Yard yard{boats_table + trips_table + one_trip +
                  "ALTER TABLE trips ADD FOREIGN KEY (other) REFERENCES boats ON DELETE CASCADE;"
                  "CREATE VIEW fleet AS TABLE boats; CREATE VIEW plans AS TABLE trips",
              model};
    CHECK(yard.refusal<ConstraintViolation>(remove_boat(1)).facts().table == "plans");
    yard.store(remove_boat(2));
}

TEST_CASE("a mapped partition is protected from a key that its parent declares") {
    Model model;
    map_thing<Boat>(model, "boats");
    map_thing<Trip>(model, "trips_low");
    Yard yard{boats_table + parted("trips") + one_trip +
                  "INSERT INTO trips VALUES (20, 'b', 2);"
                  "ALTER TABLE trips ADD FOREIGN KEY (other) REFERENCES boats ON DELETE CASCADE",
              model};
    CHECK(yard.refusal<ConstraintViolation>(remove_boat(1)).facts().table == "trips_low");
    yard.store(remove_boat(2));
    CHECK(yard.raw.rows("TABLE trips") == Texts{"7|a|1"});
}

TEST_CASE("a row that leaves the partition which a key points at does not take the referring rows away") {
    Yard yard{
        "CREATE TABLE boats (id int, name text, other int, PRIMARY KEY (id, name)) PARTITION BY LIST (name);"
        "CREATE TABLE boats_a PARTITION OF boats (UNIQUE (id)) FOR VALUES IN ('a');"
        "CREATE TABLE boats_b PARTITION OF boats DEFAULT; INSERT INTO boats VALUES (1, 'a');" +
            trips_table + one_trip +
            "ALTER TABLE trips ADD FOREIGN KEY (other) REFERENCES boats_a (id) ON DELETE CASCADE;"
            "CREATE FUNCTION move() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.name := ''b''; RETURN new; END';"
            "CREATE TRIGGER move BEFORE UPDATE ON boats FOR EACH ROW WHEN (new.other = 9) EXECUTE FUNCTION move()",
        [] {
            Model model;
            model.entity<Boat>("boats").key(&Boat::id, "id").key(&Boat::name, "name").column(&Boat::other, "other");
            map_thing<Trip>(model, "trips");
            return model;
        }()};
    yard.store([](BusinessTransaction& tx) { tx.edit<Boat>({1, "a"}).other = 8; });
    check_trip_is_spared(yard, [](BusinessTransaction& tx) { tx.edit<Boat>({1, "a"}).other = 9; });
}

TEST_CASE("a cascade is followed down an unmapped tree, and from one kind of action to another") {
    Yard yard{boats_table + trips_table + one_trip + R"(
        ALTER TABLE boats ADD UNIQUE (name);
        CREATE TABLE decks (id int PRIMARY KEY, boat int REFERENCES boats ON DELETE CASCADE,
            above int REFERENCES decks ON DELETE CASCADE);
        INSERT INTO decks VALUES (3, 1, NULL), (2, NULL, 3), (1, NULL, 2), (4, 2, NULL);
        CREATE TABLE signs (name text UNIQUE REFERENCES boats (name) ON UPDATE CASCADE ON DELETE SET NULL);
        INSERT INTO signs VALUES ('a'), ('b');
        ALTER TABLE trips ADD FOREIGN KEY (other) REFERENCES decks ON DELETE CASCADE,
            ADD FOREIGN KEY (name) REFERENCES signs (name) ON UPDATE CASCADE)",
              boats_and_trips(), "REVOKE ALL ON decks, signs FROM clerk"};
    check_trip_is_spared(yard, rename_boat(1, "c"));
    for (const char* change : {"UPDATE trips SET name = NULL", "UPDATE trips SET name = 'a', other = NULL"}) {
        yard.raw.run(change);
        CHECK(yard.refusal<ConstraintViolation>(remove_boat(1)).facts().table == "trips");
    }
    yard.store(rename_boat(2, "c"));
    yard.store(remove_boat(2));
}

TEST_CASE("a cascade is followed by the key's own equality, and from a generated column") {
    Yard loose{"CREATE SCHEMA far; CREATE EXTENSION citext SCHEMA far;" + boats_table + trips_table + one_trip +
                   "ALTER TABLE boats ADD code far.citext UNIQUE; UPDATE boats SET code = upper(name);"
                   "ALTER TABLE trips ADD code far.citext REFERENCES boats (code) ON DELETE CASCADE; UPDATE trips SET "
                   "code = name",
               boats_and_trips()};
    CHECK(loose.refusal<ConstraintViolation>(remove_boat(1)).facts().table == "trips");

    Yard derived{boats_table + trips_table + one_trip +
                     "ALTER TABLE boats ADD code text UNIQUE GENERATED ALWAYS AS (lower(name)) STORED;"
                     "ALTER TABLE trips ADD FOREIGN KEY (name) REFERENCES boats (code) ON UPDATE CASCADE",
                 boats_and_trips()};
    derived.store(rename_boat(1, "A"));
    check_trip_is_spared(derived, rename_boat(1, "c"));
}

TEST_CASE("under a policy, a table's own writes are not taken for a cascade within it") {
    Yard yard{boats_table + trips_table + R"(
        INSERT INTO boats SELECT n, 'c', NULL FROM generate_series(10, 30) n; INSERT INTO boats VALUES (7, 'd', 30);
        ALTER TABLE boats ENABLE ROW LEVEL SECURITY, ADD FOREIGN KEY (other) REFERENCES boats ON DELETE SET NULL;
        CREATE POLICY p ON boats USING (id <> 7))",
              boats_and_trips()};
    const auto remove_up_to = [](int last) -> Work {
        return [last](BusinessTransaction& tx) {
            for (int id = 10; id <= last; ++id) {
                tx.remove<Boat>(id);
            }
        };
    };
    yard.refusal<ConstraintViolation>(remove_up_to(30));
    yard.store(remove_up_to(29));
    CHECK(yard.raw.rows("SELECT id, other FROM boats WHERE id > 2 ORDER BY id") == Texts{"7|30", "30|NULL"});
}

TEST_CASE("children that a policy hides may go with their aggregate, but may not take another along") {
    struct Ship {
        int id{};
        std::vector<int> decks{};
    };
    Model model;
    model.entity<Ship>("boats").key(&Ship::id, "id").links(&Ship::decks, "decks", "boat", "id");
    map_thing<Trip>(model, "trips");
    Yard yard{boats_table + trips_table + one_trip + R"(
        CREATE TABLE decks (id int PRIMARY KEY, boat int REFERENCES boats ON DELETE CASCADE);
        INSERT INTO decks VALUES (1, 1), (2, 2); ALTER TABLE decks ENABLE ROW LEVEL SECURITY;
        ALTER TABLE trips ADD FOREIGN KEY (other) REFERENCES decks ON DELETE CASCADE)",
              model};
    check_trip_is_spared(yard, [](BusinessTransaction& tx) { tx.remove<Ship>(1); });
    yard.store([](BusinessTransaction& tx) { tx.remove<Ship>(2); });
}

TEST_CASE("an adjustment may not cascade either") {
    Model model;
    model.entity<Boat>("boats").key(&Boat::id, "id").counter(&Boat::other, "other");
    map_thing<Trip>(model, "trips");
    Yard yard{boats_table + trips_table + one_trip +
                  "UPDATE boats SET other = id; ALTER TABLE boats ADD UNIQUE (other);"
                  "ALTER TABLE trips ADD FOREIGN KEY (other) REFERENCES boats (other) ON UPDATE CASCADE",
              model};
    check_trip_is_spared(yard, [](BusinessTransaction& tx) { tx.adjust(&Boat::other, 1, 5); });
    yard.store([](BusinessTransaction& tx) { tx.adjust(&Boat::other, 2, 5); });
}

const std::string noting_trigger = R"(
    ALTER TABLE trips ADD FOREIGN KEY (other) REFERENCES boats ON DELETE SET NULL;
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE trips SET name = old.name; RETURN old; END';
    CREATE TRIGGER note AFTER DELETE ON boats FOR EACH ROW EXECUTE FUNCTION note())";

TEST_CASE("a trigger's own writes are no cascade, and counting needs the server's statistics") {
    Yard yard{boats_table + trips_table + one_trip + noting_trigger, boats_and_trips()};
    yard.store(remove_boat(2));
    CHECK(yard.raw.rows("TABLE trips") == Texts{"7|b|1"});

    yard.raw.run(hiding_policy);
    auto tx = yard.db.begin("ann", {.settings = {{"track_counts", "off"}, {"role", "clerk"}}});
    tx.remove<Boat>(1);
    CHECK_CONTAINS(thrown<UsageError>([&] { tx.commit(); }).what(), "Turn track_counts on");
}

TEST_CASE("for a role that is above the policies, a trigger's own writes are no cascade either") {
    Yard yard{boats_table + trips_table + one_trip + hiding_policy + noting_trigger, boats_and_trips()};
    yard.db.retry("owner", remove_boat(2));
    CHECK(yard.raw.rows("TABLE trips") == Texts{"7|b|1"});
    CHECK_THROWS_AS(yard.db.retry("owner", remove_boat(1)), ConstraintViolation);
    yard.refusal<ConstraintViolation>(remove_boat(1));
}

TEST_CASE("a foreign key that is not enforced is no cascade, and demands no order") {
    if (TestDatabase{}.value<int>("SHOW server_version_num") < 180000) {
        return;
    }
    Yard yard{boats_table + trips_table + one_trip +
                  "UPDATE boats SET other = 7; ALTER TABLE boats ALTER other SET NOT NULL, ADD FOREIGN KEY (other) "
                  "REFERENCES trips NOT ENFORCED;"
                  "ALTER TABLE trips ALTER other SET NOT NULL, ADD FOREIGN KEY (other) REFERENCES boats ON DELETE "
                  "CASCADE NOT ENFORCED",
              boats_and_trips()};
    yard.store(remove_boat(1));
    yard.store([](BusinessTransaction& tx) {
        tx.add(Boat{3, "c", 8});
        tx.add(Trip{8, "c", 3});
    });
    CHECK(yard.raw.rows("TABLE trips") == Texts{"7|a|1", "8|c|3"});
}

}  // namespace holdfast::testing::hidden_cascades
