#include "yard.hpp"

namespace holdfast::testing::rules {

struct Crate {
    int id{};
    std::string name{};
    int stock{};
    std::optional<int> size{};
    std::optional<Timestamp> touched{};
};

Yard crates(const std::string& rules) {
    Model model;
    model.entity<Crate>("crates")
        .key(&Crate::id, "id")
        .column(&Crate::name, "name")
        .counter(&Crate::stock, "stock")
        .column(&Crate::size, "size")
        .column(&Crate::touched, "touched")
        .version("touched");
    return {R"(
        CREATE TABLE crates (id serial PRIMARY KEY, name text NOT NULL UNIQUE, stock int NOT NULL DEFAULT 0,
            size int GENERATED ALWAYS AS (length(name)) STORED, touched timestamptz);
        INSERT INTO crates (name) VALUES ('a'), ('kept');
        CREATE TABLE log (verb text, id int, touched timestamptz);)" +
                rules,
            model};
}

TEST_CASE("rules fire once for each row, see what is stored, and leave the objects showing it") {
    for (const int count : {1, 20}) {
        Yard yard = crates(R"(
            CREATE RULE i AS ON INSERT TO crates DO ALSO INSERT INTO log VALUES ('insert', new.id, new.touched);
            CREATE RULE u AS ON UPDATE TO crates DO ALSO INSERT INTO log VALUES ('update', new.id, new.touched);
            CREATE RULE d AS ON DELETE TO crates DO ALSO INSERT INTO log VALUES ('delete', old.id, NULL))");
        const auto for_each = [&](const std::function<void(BusinessTransaction&, int)>& work) {
            yard.raw.run("TRUNCATE log");
            return yard.store([&](BusinessTransaction& tx) {
                for (int id = 3; id < 3 + count; ++id) {
                    work(tx, id);
                }
            });
        };
        const auto logged = [&] {
            return yard.raw.value<int>("SELECT count(*) FROM log JOIN crates USING (id, touched)");
        };

        auto added = for_each([](BusinessTransaction& tx, int id) { tx.add(Crate{.name = "n" + std::to_string(id)}); });
        CHECK(logged() == count);
        CHECK(added.read<Crate>(3).size == 2);
        CHECK(added.read<Crate>(3).touched == yard.db.read<Crate>(3).touched);

        auto edited = for_each([](BusinessTransaction& tx, int id) { tx.edit<Crate>(id).name += "x"; });
        CHECK(logged() == count);
        CHECK(edited.read<Crate>(3).size == 3);

        auto adjusted = for_each([](BusinessTransaction& tx, int id) {
            tx.read<Crate>(id);
            tx.adjust(&Crate::stock, id, 4);
        });
        CHECK(logged() == count);
        CHECK(adjusted.read<Crate>(3).stock == 4);

        for_each([](BusinessTransaction& tx, int id) { tx.remove<Crate>(id); });
        CHECK(yard.raw.value<int>("SELECT count(*) FROM log") == count);
        CHECK(yard.db.count<Crate>() == 2);
    }
}

TEST_CASE("a write that a rule drops or sends elsewhere fails the commit, and the others pass") {
    Yard yard = crates(R"(
        CREATE RULE i AS ON INSERT TO crates WHERE new.name = 'no' DO INSTEAD INSERT INTO log VALUES ('insert', new.id);
        CREATE RULE u AS ON UPDATE TO crates WHERE old.name = 'kept' DO INSTEAD NOTHING;
        CREATE RULE d AS ON DELETE TO crates WHERE old.name = 'kept' DO INSTEAD UPDATE crates SET stock = 1 WHERE id = old.id)");
    for (const Work& work : std::vector<Work>{[](BusinessTransaction& tx) { tx.add(Crate{.name = "no"}); },
                                              [](BusinessTransaction& tx) { tx.edit<Crate>(2).name = "b"; },
                                              [](BusinessTransaction& tx) { tx.adjust(&Crate::stock, 2, 1); },
                                              [](BusinessTransaction& tx) { tx.remove<Crate>(2); }}) {
        CHECK_CONTAINS(yard.refusal<DatabaseError>(work).what(), "Look for a rule");
    }
    CHECK(yard.raw.rows("TABLE log").empty());
    yard.store([](BusinessTransaction& tx) {
        tx.edit<Crate>(1).name = "b";
        tx.adjust(&Crate::stock, 1, 1);
        tx.add(Crate{.name = "a"});
    });
    yard.store([](BusinessTransaction& tx) { tx.remove<Crate>(1); });
    CHECK(yard.raw.rows("SELECT name FROM crates ORDER BY id") == Texts{"kept", "a"});
}

TEST_CASE("a view is written through its rules") {
    Model model;
    map_thing<Boat>(model, "fleet");
    Yard yard{boats_table + R"(
        CREATE VIEW fleet AS SELECT DISTINCT * FROM boats WHERE other IS NULL;
        CREATE RULE i AS ON INSERT TO fleet DO INSTEAD INSERT INTO boats VALUES (new.id, lower(new.name));
        CREATE RULE u AS ON UPDATE TO fleet DO INSTEAD UPDATE boats SET name = new.name WHERE id = old.id AND id <> 3;
        CREATE RULE d AS ON DELETE TO fleet DO INSTEAD UPDATE boats SET other = 0 WHERE id = old.id)",
              model};
    auto stored = yard.store([](BusinessTransaction& tx) {
        tx.remove<Boat>(1);
        tx.edit<Boat>(2).name = "x";
        tx.add(Boat{3, "C"});
    });
    CHECK(stored.read<Boat>(3).name == "c");
    yard.refusal<DatabaseError>(rename_boat(3, "y"));
    CHECK(yard.raw.rows("TABLE boats ORDER BY id") == Texts{"1|a|0", "2|x|NULL", "3|c|NULL"});
}

TEST_CASE("an import heeds rules and policies") {
    for (const char* script :
         {"CREATE RULE i AS ON INSERT TO crates DO ALSO INSERT INTO log VALUES ('insert', new.id)",
          "ALTER TABLE crates ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON crates USING (true)"}) {
        Yard yard = crates(script);
        yard.db.import <Crate>("ann", std::vector{Crate{.name = "b"}, Crate{.name = "c"}}, {{"role", "clerk"}});
        CHECK(yard.db.count<Crate>() == 4);
        CHECK(yard.raw.rows("TABLE log").size() == (contains(script, "RULE") ? 2 : 0));
    }
}

}  // namespace holdfast::testing::rules
