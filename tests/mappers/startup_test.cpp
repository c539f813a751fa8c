#include "site.hpp"

namespace holdfast::testing::startup {

struct Part {
    int id{};
};

template <int Tag>
struct Thing {
    int id{};
    std::string name{};
    double weight{};
    std::optional<int> other{};
    std::vector<Part> parts{};
};

std::string complaint(const std::string& script, const Model& model) {
    return thrown<UsageError>([&] { Database{reset_database(script).url(), model}; }).what();
}

TEST_CASE("one error lists every mismatch between the model and the database") {
    using A = Thing<0>;
    using B = Thing<1>;
    using C = Thing<2>;
    using D = Thing<3>;
    const auto part = [](Mapping<Part>& mapping) { mapping.key(&Part::id, "id"); };
    Model model;
    model.entity<A>("things")
        .key(&A::id, "id")
        .column(&A::name, "Name")
        .column(&A::weight, "weight")
        .defaulted(&A::other, "other")
        .version("note")
        .position("place")
        .created_at("made")
        .reference<Part>(&A::other)
        .children(&A::parts, "parts", {"thing", "place"}, part);
    model.entity<B>("Things").key(&B::id, "id").children(&B::parts, "seen", "thing", part);
    model.entity<C>("things").key(&C::other, "other").column(&C::id, "other");
    model.entity<D>("seen").locking(Locking::exclusive_write);
    model.entity<D>("nowhere.things");
    const std::string message = complaint(
        "CREATE TABLE things (id int PRIMARY KEY, name text, weight numeric, other int, note text, place int, made "
        "date);"
        "CREATE TABLE parts (id int PRIMARY KEY, thing int, place int); CREATE VIEW seen AS TABLE parts",
        model);
    for (const char* line : {
             "things.Name: there is no such column",
             "things.weight (numeric): its member's type does not hold this type exactly",
             "things.other (integer): it is mapped as defaulted but has no default",
             "things.note (text): a version is an integer or timestamp column",
             "things.place (integer): a position is an integer column of a child",
             "things.made (date): a time stamp is a timestamp column",
             "things: its reference needs holdfast::testing::startup::Part mapped as an entity",
             "parts: it is linked by 2 columns, but it takes 1",
             "Things: there is no such table or view",
             "seen: a view can only be the child of a read-only entity",
             "things: no primary key or unique index makes the mapped key unique",
             "things.other (integer): it is mapped to more than one member",
             "things: it is mapped twice",
             "seen: no key is mapped",
             "seen: a read-only entity cannot be locked",
             "Thing<3> is already mapped",
             "nowhere.things: there is no such table or view",
         }) {
        CHECK_CONTAINS(message, line);
    }
}

TEST_CASE("a type whose equal values can be spelled differently is refused as a key or a link") {
    using A = Thing<0>;
    Model model;
    model.entity<A>("things").key(&A::name, "name").children(&A::parts, "parts", "thing", [](auto& part) {
        part.key(&Part::id, "id");
    });
    for (const std::string type : {"citext", "text COLLATE caseless", "float8", "interval", "jsonb", "int[]"}) {
        CAPTURE(type);
        const std::string message = complaint(
            "CREATE EXTENSION citext;"
            "CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);"
            "CREATE TABLE things (name " +
                type + " PRIMARY KEY); CREATE TABLE parts (id int PRIMARY KEY, thing " + type + ")",
            model);
        CHECK(contains(message, "things.name"));
        CHECK(contains(message, "parts.thing"));
        CHECK_CONTAINS(message, "it cannot be a key, since equal values of it can be spelled differently");
    }
}

TEST_CASE("a partial or an expression index does not make a key unique") {
    using A = Thing<0>;
    Model model;
    model.entity<A>("things").key(&A::name, "name");
    CHECK_CONTAINS(complaint("CREATE TABLE things (name text); CREATE UNIQUE INDEX ON things (lower(name));"
                             "CREATE UNIQUE INDEX ON things (name) WHERE name <> ''",
                             model),
                   "no primary key or unique index");
}

TEST_CASE("a call that makes no sense where it stands is refused at once") {
    using A = Thing<0>;
    Model model;
    auto thing = model.entity<A>("things");
    const auto immutable_child = [&] {
        thing.children(&A::parts, "parts", "thing", [](auto& part) { part.immutable(); });
    };
    CHECK_CONTAINS(thrown<UsageError>(immutable_child).what(), "Call it on the root");
    CHECK_CONTAINS(thrown<UsageError>([&] { thing.version("at").created_at("at"); }).what(), "two roles");
}

}  // namespace holdfast::testing::startup
