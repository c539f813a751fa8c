#include "rows.hpp"

namespace holdfast::testing::tables {

TEST_CASE("the rows of a table's inheritors are not its own") {
    const Site site{R"(
        CREATE TABLE baskets (id bigint PRIMARY KEY CHECK (id > 0), value text);
        CREATE TABLE items (id bigint PRIMARY KEY, basket bigint, value text);
        CREATE TABLE old_baskets (until date CHECK (until > '2000-01-01')) INHERITS (baskets);
        CREATE TABLE old_items () INHERITS (items);
        INSERT INTO baskets VALUES (1, 'now'); INSERT INTO items VALUES (1, 1, 'now');
        INSERT INTO old_baskets VALUES (1, 'then'), (2, 'gone'); INSERT INTO old_items VALUES (1, 1, 'then'))",
                    basket_model()};
    CHECK(site.db.count<Basket>() == 1);
    CHECK(site.db.count<Basket>(any(&Basket::items, field(&Item::value) == "then")) == 0);
    site.store([](BusinessTransaction& tx) {
        CHECK(tx.find<Basket>(2) == nullptr);
        tx.edit<Basket>(1).items.at(0).value = "next";
    });
    CHECK(site.raw.rows("SELECT value FROM items ORDER BY 1") == Texts{"next", "then"});
    site.store([](BusinessTransaction& tx) { tx.remove<Basket>(1); });
    CHECK(site.raw.rows("SELECT value FROM baskets UNION ALL SELECT value FROM items ORDER BY 1") ==
          Texts{"gone", "then", "then"});
}

TEST_CASE("inheritors that each have a CHECK are partitions") {
    const Site site{R"(
        CREATE TABLE items (id bigint PRIMARY KEY, value text);
        CREATE TABLE low (CHECK (id < 10)) INHERITS (items);
        CREATE TABLE high (CHECK (id >= 10)) INHERITS (items);
        INSERT INTO low VALUES (1, 'a'); INSERT INTO high VALUES (10, 'b'))",
                    pair_model()};
    site.store([](BusinessTransaction& tx) { tx.edit<Item>(10).value = tx.read<Item>(1).value; });
    CHECK(site.raw.value("SELECT value FROM high") == "a");
    site.refusal<Conflict>([](BusinessTransaction& tx) { tx.add(Item{1, "again"}); });
}

TEST_CASE("a trigger may send a new row on to such a partition, but may not lose it") {
    const Site site{
        "CREATE TABLE items (id bigserial PRIMARY KEY, value text);"
        "CREATE TABLE low (CHECK (id < 100)) INHERITS (items);" +
            trigger("BEFORE INSERT ON items",
                    "INSERT INTO low SELECT new.id, upper(new.value) WHERE new.id < 100; RETURN NULL;"),
        pair_model()};
    CHECK(shown<Item>(site.store([](BusinessTransaction& tx) { tx.add(Item{.value = "a"}); }), 1).value == "A");
    site.store([](BusinessTransaction& tx) { tx.edit<Item>(1).value = "b"; });
    site.refusal<DatabaseError>([](BusinessTransaction& tx) { tx.add(Item{100}); });
    CHECK(site.raw.rows("TABLE low") == Texts{"1|b"});
}

std::string by_time(const std::string& table, const std::string& columns, const std::string& key = "id, at") {
    return "CREATE TABLE " + table + " (" + columns + ", value text, at timestamptz DEFAULT clock_timestamp(), " +
           "PRIMARY KEY (" + key + ")) PARTITION BY RANGE (at); CREATE TABLE " + table + "_all PARTITION OF " + table +
           " DEFAULT;";
}

TEST_CASE("a drawn key needs no partition column, and one given by hand must be free") {
    const Site site{by_time("baskets", "id bigserial") + by_time("items", "id bigserial, basket bigint"),
                    basket_model()};
    site.store([](BusinessTransaction& tx) { tx.add(Basket{.items = {{.value = "a"}, {.value = "b"}}}); });
    site.store([](BusinessTransaction& tx) { tx.edit<Basket>(1).items.at(1).value = "c"; });
    CHECK(each(site.db.read<Basket>(1).items, &Item::value) == Texts{"a", "c"});
    site.refusal<Conflict>([](BusinessTransaction& tx) { tx.add(Basket{.id = 1}); });
    site.store([](BusinessTransaction& tx) { tx.add(Basket{.id = 100}); });
    CHECK(site.raw.rows("SELECT id FROM baskets ORDER BY 1") == Texts{"1", "100"});
}

TEST_CASE("a partitioned table's key is refused unless drawing makes it unique") {
    CHECK_NOTHROW(Site(by_time("items", "id uuid DEFAULT gen_random_uuid()"), pair_model<Pair<Uuid>>(), Route::direct));
    CHECK_NOTHROW(Site("CREATE TABLE items (id bigserial, value text) PARTITION BY LIST (lower(value))", pair_model(),
                       Route::direct));
    for (const std::string& script : {by_time("items", "id bigint"), by_time("items", "id bigint DEFAULT 5"),
                                      by_time("items", "id bigserial, revision int", "id, revision, at")}) {
        CHECK_CONTAINS(startup_refusal(script, pair_model()), "no primary key or unique index");
    }
}

TEST_CASE("a link table needs no key, and its equal rows count as one") {
    Model model;
    map_pair<Basket>(model, "baskets").links(&Basket::tags, "tags", "basket", "tag");
    const Route route = each_route();
    for (const std::string& extra : {std::string{}, trigger("AFTER DELETE ON tags", "RETURN NULL;")}) {
        const Site site{
            "CREATE TABLE baskets (id bigint PRIMARY KEY, value text); CREATE TABLE tags (basket bigint, tag bigint);"
            "INSERT INTO baskets VALUES (1, ''), (2, '');"
            "INSERT INTO tags SELECT b, t FROM generate_series(1, 2) b, generate_series(1, 12) t, generate_series(1, "
            "2);" +
                extra,
            model, route};
        CHECK(site.db.select<Basket>().at(1).tags.size() == 12);
        site.store([](BusinessTransaction& tx) {
            std::vector<Id>& tags = tx.edit<Basket>(1).tags;
            tags.front() = 20;
        });
        CHECK(site.raw.rows("SELECT tag FROM tags WHERE basket = 1 AND tag IN (1, 20)") == Texts{"20"});
        site.store([](BusinessTransaction& tx) { tx.remove<Basket>(2); });
        CHECK(site.raw.value<int>("SELECT count(*) FROM tags") == 23);
    }
    CHECK_CONTAINS(startup_refusal("CREATE TABLE baskets (id bigint PRIMARY KEY, value text);"
                                   "CREATE TABLE items (id bigint, basket bigint, value text)",
                                   basket_model()),
                   "items: no primary key");
}

const std::string stored_items = "CREATE TABLE items (id bigserial PRIMARY KEY, value text NOT NULL DEFAULT 'none');";

TEST_CASE("a simple view is written and locked, with the keys and defaults of its table") {
    struct Loud {
        Id number{};
        std::optional<std::string> value{};
        std::string loud{};
    };
    Model model;
    model.entity<Loud>("shown")
        .key(&Loud::number, "number")
        .defaulted(&Loud::value, "value")
        .column(&Loud::loud, "loud")
        .locking(Locking::exclusive_write);
    const Site site{stored_items + "CREATE VIEW inner_view AS TABLE items;" +
                        "CREATE VIEW shown AS SELECT upper(value) AS loud, value, id AS number FROM inner_view",
                    model};
    CHECK(shown<Loud>(site.store([](BusinessTransaction& tx) { tx.add(Loud{}); }), 1).loud == "NONE");
    auto ann = site.stage([](BusinessTransaction& tx) { tx.edit<Loud>(1).value = "b"; });
    auto bob = site.db.begin("bob");
    CHECK_THROWS_AS(bob.edit<Loud>(1), LockDenied);
    ann.commit();
    CHECK(ann.read<Loud>(1).loud == "B");
    site.db.import <Loud>("ann", std::vector<Loud>(2));
    site.store([](BusinessTransaction& tx) { tx.remove<Loud>(1); });
    CHECK(site.raw.rows("SELECT id, value FROM items ORDER BY 1") == Texts{"2|none", "3|none"});
}

TEST_CASE("a view is written through its triggers, and has no offline locks if its rows cannot be locked") {
    const std::string script =
        stored_items + "CREATE VIEW shown AS SELECT id, max(value) AS value FROM items GROUP BY id;" +
        trigger("INSTEAD OF INSERT OR UPDATE OR DELETE ON shown",
                "DELETE FROM items WHERE id = old.id; IF tg_op = 'DELETE' THEN RETURN old; END IF;"
                "INSERT INTO items VALUES (new.id, upper(new.value)); RETURN new;");
    Model locked;
    map_pair<Item>(locked, "shown").locking(Locking::exclusive_write);
    CHECK_CONTAINS(startup_refusal(script, locked), "shown: a view that only triggers or rules can write");

    const Site site{script, pair_model("shown")};
    CHECK(shown<Item>(site.store([](BusinessTransaction& tx) { tx.add(Item{.value = "a"}); }), 1).value == "A");
    auto late = site.stage([](BusinessTransaction& tx) { tx.edit<Item>(1).value = "late"; });
    CHECK(shown<Item>(site.store([](BusinessTransaction& tx) { tx.edit<Item>(1).value = "b"; }), 1).value == "B");
    CHECK_THROWS_AS(late.commit(), Conflict);
    site.refusal<UsageError>([](BusinessTransaction& tx) { tx.lock<Item>(1); });
    site.store([](BusinessTransaction& tx) { tx.remove<Item>(1); });
    CHECK(site.raw.rows("TABLE items").empty());
}

TEST_CASE("an aggregate can be made of views") {
    const Site site{R"(
        CREATE TABLE baskets (id bigserial PRIMARY KEY, value text);
        CREATE TABLE items (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
                            basket bigint REFERENCES baskets, value text);
        CREATE SCHEMA api; CREATE VIEW api.baskets AS TABLE baskets; CREATE VIEW api.items AS TABLE items)",
                    basket_model("api.baskets", "api.items")};
    site.store([](BusinessTransaction& tx) { tx.add(Basket{.items = {{.value = "a"}, {.value = "b"}}}); });
    site.store([](BusinessTransaction& tx) { tx.edit<Basket>(1).items.pop_back(); });
    CHECK(site.raw.rows("TABLE items") == Texts{"1|1|a"});
    site.store([](BusinessTransaction& tx) { tx.remove<Basket>(1); });
    CHECK(site.raw.rows("TABLE baskets").empty());
}

TEST_CASE("a view stays read-only where writing it would pass by a mapped table's version or locks") {
    const std::string view = stored_items + "INSERT INTO items DEFAULT VALUES; CREATE VIEW shown AS TABLE items;";
    const std::string written_by_trigger = view + trigger("INSTEAD OF UPDATE ON shown", "RETURN new;");
    const auto is_writable = [](const std::string& script, Locking locking) {
        Model model;
        map_pair<Item>(model, "shown");
        map_pair<OtherItem>(model, "items").locking(locking);
        const Site site{script, model, Route::direct};
        auto tx = site.db.begin("ann");
        try {
            return tx.edit<Item>(1).id == 1;
        } catch (const UsageError&) {
            return false;
        }
    };
    CHECK_FALSE(is_writable(view, Locking::optimistic));
    CHECK_FALSE(is_writable(written_by_trigger, Locking::exclusive_write));
    CHECK(is_writable(written_by_trigger, Locking::optimistic));
}

TEST_CASE("a draft that read a view resumes whether or not the view can be written") {
    Model read_only;
    map_pair<Item>(read_only, "shown").read_only();
    const Site site{stored_items + "INSERT INTO items DEFAULT VALUES; CREATE VIEW shown AS TABLE items", read_only,
                    Route::direct};
    auto tx = site.db.begin("ann");
    tx.read<Item>(1);
    const Database writable{site.raw.url(), pair_model("shown")};
    tx = writable.resume(tx.suspend(), "ann");
    tx = site.db.resume(tx.suspend(), "ann");
    CHECK_NOTHROW(tx.commit());
}

TEST_CASE("a view serves a role that may not use the schema of its table, its types or its sequence") {
    Model model = pair_model("shown");
    map_pair<Basket>(model, "baskets").children(&Basket::items, "parts", "basket", [](auto& item) {
        item.key(&Item::id, "id").column(&Item::value, "value");
    });
    const Site site{R"(
        CREATE SCHEMA private; CREATE TYPE private.size AS ENUM ('small', 'large');
        CREATE TABLE private.items (id bigserial PRIMARY KEY, value private.size);
        CREATE VIEW shown AS TABLE private.items;
        CREATE TABLE baskets (id bigint PRIMARY KEY, value private.size);
        CREATE TABLE parts (id bigint PRIMARY KEY, basket bigint, value private.size))",
                    model, Route::direct};
    site.raw.run(clerk_role() + "GRANT USAGE ON private.items_id_seq TO catalog_clerk");
    const Database db{site.raw.url() + "&user=catalog_clerk", model, {.install_schema = false}};
    db.retry("ann", [](BusinessTransaction& tx) {
        tx.add(Item{.value = "large"});
        tx.add(Item{.value = "small"});
    });
    db.retry("ann", [](BusinessTransaction& tx) {
        CHECK(tx.count<Item>(field(&Item::value) > "small") == 1);
        CHECK(tx.count<Item>(field(&Item::value).in({"small", "large"})) == 2);
        tx.add(Basket{1, tx.min(&Item::value).value(), {tx.read<Item>(1)}});
    });
    const Basket stored = db.select<Basket>().at(0);
    CHECK(stored.value + ' ' + stored.items.at(0).value == "small large");
}

}  // namespace holdfast::testing::tables
