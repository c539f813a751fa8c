#include "site.hpp"

#include <holdfast/testing/relay.hpp>

namespace holdfast::testing::versions {

struct Product {
    std::string code{};
    std::string name{};
    Json details{};
    std::vector<std::string> colours{};
};

Model product_model(bool versioned) {
    Model model;
    auto product = model.entity<Product>("products");
    product.key(&Product::code, "code")
        .column(&Product::name, "name")
        .column(&Product::details, "details")
        .links(&Product::colours, "colours", "code", "colour");
    if (versioned) {
        product.version("version");
    }
    return model;
}

/// `version` is the type and default of the version column, or empty for a table with none.
Site products(Route route, const std::string& version) {
    return {"CREATE TABLE products (code text PRIMARY KEY, name text, details jsonb" +
                (version.empty() ? "" : ", version " + version) + R"();
            CREATE TABLE colours (code text REFERENCES products, colour text, PRIMARY KEY (code, colour));
            INSERT INTO products VALUES ('P1', 'anchor', '{"bb":1,"a":2}'))",
            product_model(!version.empty()), route};
}

Work rename_to(const std::string& name) {
    return [name](BusinessTransaction& tx) { tx.edit<Product>("P1").name = name; };
}

TEST_CASE("under every kind of version marker a lone editor never conflicts and a stale one always does") {
    const Route route = each_route();
    for (const char* version : {"", "int", "smallint DEFAULT 32767", "timestamptz DEFAULT '2024-01-01 10:00:00.345001'",
                                "timestamp", "timestamptz(0) DEFAULT '2999-01-01'"}) {
        CAPTURE(version);
        Site site = products(route, version);
        const Work add_colour = [](BusinessTransaction& tx) { tx.edit<Product>("P1").colours.emplace_back("red"); };
        for (const Work& change : {rename_to("buoy"), add_colour, rename_to("cleat")}) {
            auto stale = site.stage(rename_to("stale"));
            site.store(change);
            CHECK_THROWS_AS(stale.commit(), Conflict);
        }
        CHECK(site.raw.rows("SELECT name FROM products") == Texts{"cleat"});
    }
}

TEST_CASE("a timestamp version keeps all six digits, and rises even if the clock is behind it") {
    Site site = products(each_route(), "timestamptz DEFAULT '2999-01-01 10:00:00.345001+00'");
    auto stale = site.stage(rename_to("stale"));
    site.store(rename_to("buoy"));
    const Stale report = thrown<Conflict>([&] { stale.commit(); }).stale().at(0);
    CHECK(from_value<Timestamp>(report.expected_version) == from_value<Timestamp>("2999-01-01 10:00:00.345001+00"));
    CHECK(site.raw.value("SELECT version FROM products") == "2999-01-01 10:00:00.345002+00");
}

TEST_CASE("a key that was deleted and used again is not mistaken for the old row") {
    Site site = products(each_route(), "int DEFAULT 1");
    const Work remove = [](BusinessTransaction& tx) { tx.remove<Product>("P1"); };
    auto edit = site.stage(rename_to("stale"));
    auto removal = site.stage(remove);
    site.store(remove);
    CHECK(thrown<Conflict>([&] { edit.commit(); }).stale().at(0).kind == Stale::Kind::removed);
    CHECK(site.raw.rows("TABLE products").empty());

    site.store([](BusinessTransaction& tx) { tx.add(Product{"P1", "different"}); });
    CHECK_THROWS_AS(edit.commit(), Conflict);
    CHECK_THROWS_AS(removal.commit(), Conflict);
    CHECK(site.raw.rows("SELECT name, version FROM products") == Texts{"different|1"});
}

TEST_CASE("a value that is set and set back is no change") {
    Site site = products(each_route(), "int DEFAULT 2");
    const std::string row = site.raw.value("SELECT (xmin, version) FROM products");
    auto other = site.stage(rename_to("buoy"));
    site.store([](BusinessTransaction& tx) {
        Product& product = tx.edit<Product>("P1");
        product.name = "chain";
        product.name = "anchor";
        product.details = Json{R"({"a": 2, "bb": 1})"};
    });
    CHECK(site.raw.value("SELECT (xmin, version) FROM products") == row);
    other.commit();
    CHECK(site.raw.rows("SELECT name, version FROM products") == Texts{"buoy|3"});
}

TEST_CASE("stamps say who made a row and who changed it last, whatever their members hold") {
    struct Remark {
        int id{};
        std::string text{};
    };
    struct Page {
        int id{};
        std::string editor{};
        Timestamp edited{};
        int version{};
        std::vector<Remark> remarks{};
    };
    Model model;
    model.entity<Page>("pages")
        .key(&Page::id, "id")
        .column(&Page::editor, "editor")
        .column(&Page::edited, "edited")
        .column(&Page::version, "version")
        .version("version")
        .created_by("author")
        .created_at("made")
        .modified_by("editor")
        .modified_at("edited")
        .children(&Page::remarks, "remarks", "page_id", [](auto& remark) {
            remark.key(&Remark::id, "id").column(&Remark::text, "text").created_by("author");
        });
    Site site{
        "CREATE TABLE pages (id int PRIMARY KEY, version int NOT NULL, author text NOT NULL,"
        "    made timestamp NOT NULL, editor varchar(5) NOT NULL, edited timestamptz NOT NULL);"
        "CREATE TABLE remarks (id serial PRIMARY KEY, page_id int, text text, author text NOT NULL)",
        model};
    site.db.retry("bo", [](BusinessTransaction& tx) { tx.add(Page{.id = 1, .editor = "forged", .remarks = {{}}}); });
    const std::string made = site.raw.value("SELECT made FROM pages");
    auto done = site.store([](BusinessTransaction& tx) {
        Page& page = tx.edit<Page>(1);
        page.version = 40;
        page.remarks.push_back({});
    });
    CHECK(site.raw.rows("SELECT version, author, made, editor, edited > made, made > now() - interval '10 minutes' "
                        "FROM pages") == Texts{"2|bo|" + made + "|ann|t|t"});
    CHECK(site.raw.rows("SELECT author FROM remarks ORDER BY id") == Texts{"bo", "ann"});
    const Page& page = done.read<Page>(1);
    CHECK(page.version == 2);
    CHECK(page.editor == "ann");
    CHECK(page.edited == site.raw.value<Timestamp>("SELECT edited FROM pages"));
}

TEST_CASE("an immutable row is fetched once, while a miss is asked again and checked") {
    struct Rate {
        int year{};
        int percent{};
    };
    Model model;
    model.entity<Rate>("rates").key(&Rate::year, "year").column(&Rate::percent, "percent").immutable();
    const Site site{"CREATE TABLE rates (year int PRIMARY KEY, percent int); INSERT INTO rates VALUES (2023, 19)",
                    model};
    const Relay relay{site.raw.url()};
    const Database db{relay.url(), model};
    CHECK(relay.round_trips_of([&] { db.read<Rate>(2023); }) == 1);
    CHECK(relay.round_trips_of([&] {
        auto tx = db.begin("ann");
        CHECK(tx.read<Rate>(2023).percent == 19);
        CHECK(db.read<Rate>(2023).percent == 19);
    }) == 0);
    CHECK(relay.round_trips_of([&] { db.with_settings({{"app.tenant", "1"}}).read<Rate>(2023); }) == 1);

    CHECK_FALSE(db.find<Rate>(2024));
    auto missed = site.stage([](BusinessTransaction& tx) {
        CHECK(tx.find<Rate>(2024) == nullptr);
        tx.add(Rate{2025, 21});
    });
    site.store([](BusinessTransaction& tx) { tx.add(Rate{2024, 20}); });
    CHECK_THROWS_AS(missed.commit(), Conflict);
    CHECK(db.read<Rate>(2024).percent == 20);

    CHECK_THROWS_AS(site.store([](BusinessTransaction& tx) { tx.edit<Rate>(2023); }), UsageError);
    CHECK_THROWS_AS(site.store([](BusinessTransaction& tx) { tx.remove<Rate>(2023); }), UsageError);

    {
        SystemTransaction undone{db.pool()};
        undone.execute({"INSERT INTO rates VALUES (2030, 1)"});
        CHECK(db.within(undone).find<Rate>(2030));
    }
    CHECK_FALSE(db.find<Rate>(2030));
}

}  // namespace holdfast::testing::versions
