#include "rows.hpp"

namespace holdfast::testing::columns {

TEST_CASE("a defaulted column can have its value from a domain or a trigger") {
    using Row = Pair<Id, std::optional<int>>;
    Model model;
    model.entity<Row>("items").key(&Row::id, "id").defaulted(&Row::value, "value");
    const std::string table = "CREATE TABLE items (id bigserial PRIMARY KEY, value amount);";
    for (const std::string& script :
         {"CREATE DOMAIN seven AS int DEFAULT 7; CREATE DOMAIN amount AS seven NOT NULL;" + table,
          "CREATE DOMAIN amount AS int;" + table + trigger("BEFORE INSERT ON items", "new.value := 7; RETURN new;")}) {
        const Site site{script, model, Route::direct};
        CHECK(shown<Row>(site.store([](BusinessTransaction& tx) { tx.add(Row{}); }), 1).value == 7);
    }
}

const std::string extensions =
    "CREATE SCHEMA \"Ext\"; CREATE EXTENSION citext SCHEMA \"Ext\"; CREATE EXTENSION ltree SCHEMA \"Ext\";";

TEST_CASE("a type off the search path is compared by its own operators") {
    const Site site{extensions + R"(CREATE DOMAIN name_of AS "Ext".citext COLLATE "C";
                                    CREATE TABLE items (id bigserial PRIMARY KEY, value public.name_of);
                                    INSERT INTO items (value) VALUES ('auk'), ('Brant'), ('coot'))",
                    pair_model()};
    const auto value = field(&Item::value);
    CHECK(site.db.count<Item>(value == "AUK") == 1);
    CHECK(site.db.count<Item>(value != "AUK") == 2);
    CHECK(site.db.count<Item>(value.in({"AUK", "brant"})) == 2);
    CHECK(site.db.count<Item>(value.like("b%")) == 1);
    CHECK(site.db.count<Item>(value.ilike("b%")) == 1);
    auto page = Query<Item>{}.order_by(value.ascending());
    CHECK(each(site.db.select(page.after({1, "auk"})), &Item::value) == Texts{"Brant", "coot"});
    site.store([](BusinessTransaction& tx) { tx.edit<Item>(2).value = tx.min(&Item::value).value(); });
    CHECK(site.db.read<Item>(2).value == "auk");
}

TEST_CASE("a type off the search path, or a domain over an enum, serves as a key and a link") {
    using Leaf = Pair<std::string>;
    struct Node {
        std::string id{};
        std::string value{};
        std::vector<Leaf> leaves{};
    };
    Model model;
    map_pair<Node>(model, "nodes").children(&Node::leaves, "leaves", "node", [](auto& leaf) {
        leaf.key(&Leaf::id, "id").column(&Leaf::value, "value");
    });
    const Route route = each_route();
    for (const std::string type : {"\"Ext\".ltree", "letter"}) {
        const Site site{extensions + "CREATE TYPE letter AS ENUM ('a', 'b', 'c'); CREATE DOMAIN k AS " + type +
                            "; CREATE TABLE nodes (id k PRIMARY KEY, value k);"
                            "CREATE TABLE leaves (node k, id k PRIMARY KEY, value k)",
                        model, route};
        site.store([](BusinessTransaction& tx) {
            CHECK(tx.find<Node>("a") == nullptr);
            CHECK_FALSE(tx.max(&Node::value));
            tx.add(Node{"a", "b", {{"b", "a"}, {"c", "a"}}});
        });
        auto late = site.stage([](BusinessTransaction& tx) { tx.max(&Node::value); });
        site.store([](BusinessTransaction& tx) {
            CHECK(tx.max(&Node::value) == "b");
            Node& node =
                tx.edit_all<Node>(any(&Node::leaves, field(&Leaf::id) > "b") && field(&Node::id).like("a%"))[0];
            node.value = "c";
            node.leaves.pop_back();
        });
        CHECK_THROWS_AS(late.commit(), Conflict);
        CHECK(site.raw.rows("TABLE leaves") == Texts{"a|b|a"});
    }
}

struct Priced {
    Id id{};
    Decimal value{};
    Decimal balance{};
    std::vector<Decimal> history{};
    std::vector<Pair<Id, Decimal>> parts{};
};

Model priced_model() {
    using Part = Pair<Id, Decimal>;
    Model model;
    map_pair<Priced>(model, "items")
        .counter(&Priced::balance, "balance")
        .column(&Priced::history, "history")
        .children(&Priced::parts, "parts", "item",
                  [](auto& part) { part.key(&Part::id, "id").column(&Part::value, "value"); });
    return model;
}

std::string priced_tables(const std::string& type) {
    return "CREATE DOMAIN price AS " + type + "; CREATE TABLE items (id bigserial PRIMARY KEY, value " + type +
           ", balance price, history price[]); CREATE TABLE parts (id bigserial PRIMARY KEY, item bigint, value " +
           type + ");";
}

const Priced sample{0, Decimal{"1234.504"}, 10, {Decimal{"-1000.25"}}, {{0, Decimal{"0.50"}}}};

TEST_CASE("money is a Decimal") {
    const Site site{priced_tables("money"), priced_model()};
    CHECK(shown<Priced>(site.store([](BusinessTransaction& tx) { tx.add(sample); }), 1).value.str() == "1234.50");
    site.db.import <Priced>("ann", std::vector{sample});
    CHECK(site.db.select<Priced>().at(1).history == sample.history);
    CHECK(site.db.count<Priced>(field(&Priced::value) < Decimal{"1234.501"}) == 2);
    CHECK(site.db.count<Priced>(field(&Priced::balance).in({Decimal{10}})) == 2);
    auto last = site.store([](BusinessTransaction& tx) {
        tx.edit<Priced>(1).parts.at(0).value = tx.sum(&Priced::value) + tx.max(&Priced::balance).value();
        tx.adjust(&Priced::balance, 1, Decimal{"-2.5"}, {.at_least = 0});
    });
    CHECK(last.read<Priced>(1).balance == Decimal{"7.5"});
    CHECK(site.db.read<Priced>(1).parts.at(0).value == Decimal{2479});
}

TEST_CASE("money that is mapped to a string keeps the server's text") {
    const Site site{"CREATE TABLE items (id bigint PRIMARY KEY, value money); INSERT INTO items VALUES (1, 1234.5)",
                    pair_model(), Route::direct};
    CHECK(site.db.read<Item>(1).value == site.raw.value("SELECT value FROM items"));
}

TEST_CASE("xml that prints differently each time round is no conflict, and a change to it is") {
    const Site site{
        "CREATE TABLE baskets (id bigserial PRIMARY KEY, value xml);"
        "CREATE TABLE items (id bigserial PRIMARY KEY, basket bigint, value xml)",
        basket_model()};
    const std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\n\n<a/>";
    site.store([&](BusinessTransaction& tx) { tx.add(Basket{0, text, {{0, text}}}); });
    const Work edit = [](BusinessTransaction& tx) { tx.edit<Basket>(1).items.push_back({0, "<b/>"}); };
    site.store(edit);
    auto late = site.stage(edit);
    site.raw.run("UPDATE baskets SET value = '<c/>'");
    CHECK_THROWS_AS(late.commit(), Conflict);
}

TEST_CASE("widening a numeric changes no value, for a commit or for a merge") {
    const Site site{priced_tables("numeric(10, 2)"), priced_model()};
    site.store([](BusinessTransaction& tx) {
        tx.add(sample);
        tx.add(sample);
    });
    auto plain =
        site.stage([](BusinessTransaction& tx) { tx.edit<Priced>(1).value = tx.max(&Priced::balance).value(); });
    auto merged = site.stage([](BusinessTransaction& tx) {
        Priced& row = tx.edit<Priced>(2);
        row.history.emplace_back(1);
        row.parts.clear();
    });
    site.raw.run(
        "CREATE DOMAIN wide AS numeric(14, 4); ALTER TABLE parts ALTER value TYPE wide;"
        "ALTER TABLE items ALTER value TYPE numeric(14, 4), ALTER balance TYPE wide, ALTER history TYPE wide[]");
    plain.commit();
    site.raw.run("UPDATE items SET value = 5 WHERE id = 2");
    CHECK_THROWS_AS(merged.commit(), Conflict);
    CHECK(merged.rebase().empty());
    merged.commit();
    CHECK(site.raw.rows("SELECT value, history FROM items ORDER BY id") ==
          Texts{"10.0000|{-1000.2500}", "5.0000|{-1000.2500,1.0000}"});
}

}  // namespace holdfast::testing::columns
