#include "rows.hpp"

namespace holdfast::testing::keys {

/// The keys that two new rows are stored under, which must be those that their objects show.
template <class K>
Texts drawn(const std::string& column, const Settings& settings = {}) {
    using Row = Pair<K>;
    const Site site{R"(
        CREATE SEQUENCE numbers START 7; CREATE DOMAIN number AS bigint DEFAULT nextval('numbers');
        CREATE DOMAIN same_number AS number; CREATE SCHEMA tools;
        CREATE FUNCTION tools.next() RETURNS bigint LANGUAGE sql AS $$ SELECT -nextval('numbers') $$;
        CREATE TABLE items (value text, id )" +
                        column + " PRIMARY KEY)",
                    pair_model<Row>(), Route::direct};
    auto tx = site.db.begin("ann", {.settings = settings});
    const std::vector<const Row*> added{&tx.add(Row{.value = "0"}), &tx.add(Row{.value = "1"})};
    tx.commit();
    for (const Row* row : added) {
        CHECK(site.db.read<Row>(row->id).value == row->value);
    }
    return site.raw.rows("SELECT id FROM items ORDER BY value");
}

TEST_CASE("an unset key is drawn from any default") {
    CHECK(drawn<Id>("same_number") == Texts{"7", "8"});
    CHECK(drawn<Id>("bigint DEFAULT nextval('numbers') + 1") == Texts{"8", "9"});
    CHECK(drawn<Id>("number DEFAULT tools.next()") == Texts{"-7", "-8"});
    CHECK(drawn<Decimal>("numeric(5, 1) DEFAULT nextval('numbers') / 3.0") == Texts{"2.3", "2.7"});
    CHECK(drawn<std::string>("varchar(9) DEFAULT current_setting('app.prefix') || nextval('numbers')",
                             {{"app.prefix", "N-"}}) == Texts{"N-7", "N-8"});
    CHECK(drawn<Date>("date DEFAULT date '2020-01-01' + nextval('numbers')::int") == Texts{"2020-01-08", "2020-01-09"});
    CHECK(drawn<Uuid>("uuid DEFAULT md5(nextval('numbers')::text)::uuid").at(0).starts_with("8f14e45f"));
    CHECK(drawn<Uuid>("uuid DEFAULT gen_random_uuid()").at(0).at(14) == '4');
    CHECK(drawn<std::string>("uuid DEFAULT gen_random_uuid()").size() == 2);
    CHECK(drawn<std::optional<Timestamp>>("timestamptz DEFAULT clock_timestamp()").size() == 2);
    CHECK_CONTAINS(thrown<UsageError>([] { drawn<Id>("bigint DEFAULT nullif(1, 1)"); }).what(), "gives NULL");
}

TEST_CASE("drawn keys of any kind serve imports, and do not make a double click differ") {
    using Row = Pair<Uuid>;
    const Site site{"CREATE TABLE items (id uuid PRIMARY KEY DEFAULT md5(random()::text)::uuid, value text)",
                    pair_model<Row>(), Route::direct};
    CHECK(site.db.import <Row>("ann", std::vector<Row>(3)) == 3);
    const auto click = [&] {
        auto tx = site.db.begin("ann", {.idempotency_key = "form"});
        tx.add(Row{});
        tx.commit();
    };
    click();
    CHECK(thrown<AlreadyCommitted>(click).same_content());
}

TEST_CASE("a stored child keeps a key that looks unset, at any depth") {
    struct Shelf {
        Id id{};
        std::string value{};
        std::vector<Basket> baskets{};
    };
    Model model;
    map_pair<Shelf>(model, "shelves").children(&Shelf::baskets, "baskets", "shelf", [](auto& basket) {
        basket.key(&Basket::id, "id").children(&Basket::items, "items", "basket", [](auto& item) {
            item.key(&Item::id, "id").key(&Item::value, "value");
        });
    });
    const Site site{R"(
        CREATE TABLE shelves (id bigint PRIMARY KEY, value text);
        CREATE TABLE baskets (id serial PRIMARY KEY, shelf int);
        CREATE TABLE items (basket int, id int, value text DEFAULT 'drawn', PRIMARY KEY (basket, id, value));
        INSERT INTO shelves VALUES (1, ''); INSERT INTO baskets VALUES (5, 1); INSERT INTO items VALUES (5, 1, ''))",
                    model};
    site.store([](BusinessTransaction& tx) { tx.edit<Shelf>(1).baskets.at(0).items.push_back({.id = 2}); });
    CHECK(site.raw.rows("TABLE items ORDER BY id") == Texts{"5|1|", "5|2|drawn"});
}

TEST_CASE("an object shows the key that a trigger gave it") {
    const Site site{"CREATE TABLE items (id bigint PRIMARY KEY, value text); INSERT INTO items VALUES (1, 'other');" +
                        trigger("BEFORE INSERT ON items", "new.id := new.id + 100; new.value := 'set'; RETURN new;"),
                    pair_model(), Route::direct};
    Id next = 1;
    for (const int count : {1, 20}) {
        auto tx = site.db.begin("ann");
        std::vector<Item*> added;
        for (int row = 0; row < count; ++row) {
            added.push_back(&tx.add(Item{next++}));
        }
        tx.commit();
        CHECK(added.back()->id == next + 99);
        CHECK(added.back()->value == "set");
        site.store(
            [&](BusinessTransaction& later) { later.edit<Item>(next + 99, tx.etag(*added.back())).value = "x"; });
    }
}

TEST_CASE("children are never stored under a key that a trigger took from their parent") {
    const Site site{
        "CREATE TABLE baskets (id bigint PRIMARY KEY, value text); INSERT INTO baskets VALUES (1, 'other');"
        "CREATE TABLE items (id bigserial PRIMARY KEY, basket bigint REFERENCES baskets, value text);" +
            trigger("BEFORE INSERT ON baskets", "new.id := greatest(new.id, 10); RETURN new;"),
        basket_model()};
    const auto error = site.refusal<DatabaseError>([](BusinessTransaction& tx) { tx.add(Basket{1, "", {{}}}); });
    CHECK_CONTAINS(error.what(), "changes the key");
    site.store([](BusinessTransaction& tx) { tx.add(Basket{20, "", {{}}}); });
    CHECK(site.raw.rows("SELECT basket FROM items") == Texts{"20"});
}

TEST_CASE("keys drawn ahead are given up once one turns out to be taken") {
    const Site site{
        "CREATE TABLE baskets (id bigserial PRIMARY KEY, value text);"
        "CREATE TABLE items (id bigserial PRIMARY KEY, basket bigint, value text)",
        basket_model(), Route::direct};
    const Work commit = [](BusinessTransaction& tx) { tx.add(Basket{.items = {{}}}); };
    const auto restore = [&] {
        site.raw.run(
            "INSERT INTO baskets SELECT generate_series(max(id) + 1, max(id) + 50) FROM baskets;"
            "INSERT INTO items SELECT generate_series(max(id) + 1, max(id) + 50) FROM items;"
            "SELECT setval('baskets_id_seq', max(id)) FROM baskets; SELECT setval('items_id_seq', max(id)) FROM items");
    };
    site.store(commit);
    restore();
    site.refusal<ConstraintViolation>(commit);
    site.store(commit);
    restore();
    CHECK_THROWS_AS(site.db.import <Basket>("ann", std::vector<Basket>(1)), ConstraintViolation);
    CHECK(site.db.import <Basket>("ann", std::vector<Basket>(1)) == 1);
}

TEST_CASE("a range of timestamps is one key, with one lock, in every time zone") {
    using Slot = Pair<std::string>;
    const std::string range = R"(["2026-01-01 10:00:00.5+00",infinity))";
    for (const auto& type : {std::pair{"tstzrange", range}, {"hours", range}, {"tstzmultirange", '{' + range + '}'}}) {
        Model model;
        map_pair<Slot>(model, "items").locking(Locking::exclusive_write);
        const Site site{"CREATE TYPE hours AS RANGE (subtype = timestamptz); CREATE TABLE items (id " +
                            std::string{type.first} + " PRIMARY KEY, value text); INSERT INTO items VALUES ('" +
                            type.second + "', '')",
                        model, Route::draft};
        auto ann = site.stage([](BusinessTransaction& tx) { tx.edit_all<Slot>()[0].value = "ann"; });
        CHECK(ann.locks().at(0).resource == "public.items/" + type.second);
        auto bob = site.db.begin("bob", {.settings = {{"TimeZone", "America/Lima"}}});
        CHECK_THROWS_AS(bob.edit_all<Slot>(), LockDenied);
        ann.commit();
        CHECK(site.db.read<Slot>(type.second).value == "ann");
    }
}

TEST_CASE("any other key whose text depends on the session is refused, unless it is only read") {
    using Row = Pair<std::string>;
    for (const std::string type : {"money", "regclass", "stamped", "nested", "prices"}) {
        CAPTURE(type);
        const std::string script =
            "CREATE TYPE stamped AS (at timestamptz); CREATE DOMAIN spans AS tstzrange[]; CREATE TYPE nested AS (s "
            "spans);"
            "CREATE TYPE prices AS RANGE (subtype = money); CREATE TABLE items (value text, id " +
            type + " PRIMARY KEY)";
        CHECK_CONTAINS(startup_refusal(script, pair_model<Row>()), "its text depends on the session's settings");
        Model model;
        map_pair<Row>(model, "items").read_only();
        CHECK_NOTHROW(Site(script, model, Route::direct));
    }
}

}  // namespace holdfast::testing::keys
