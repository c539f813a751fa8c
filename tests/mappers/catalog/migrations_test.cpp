// The schema changes under a process that has read it, and has its statements prepared.

#include "rows.hpp"

namespace holdfast::testing::migrations {

using Counted = Pair<Id, int>;

Model running_model() {
    Model model = pair_model();
    model.entity<Counted>("counts").key(&Counted::id, "id").counter(&Counted::value, "value");
    return model;
}

struct Running : Site {
    Running()
        : Site{
              "CREATE TABLE items (id bigserial PRIMARY KEY, value varchar(3)); INSERT INTO items VALUES (100, '');"
              "CREATE TABLE counts (id bigint PRIMARY KEY, value int); INSERT INTO counts VALUES (100, 0)",
              running_model()} {
        for (int round = 0; round < 7; ++round) {
            set(std::to_string(round));
            adjust();
        }
        db.import <Item>("ann", std::vector<Item>(1));
    }

    /// Returns what the object shows afterwards.
    std::string set(const std::string& value) const {
        return shown<Item>(store([&](BusinessTransaction& tx) { tx.edit<Item>(100).value = value; }), 100).value;
    }

    void adjust() const {
        store([](BusinessTransaction& tx) { tx.adjust(&Counted::value, 100, 1); });
    }
};

TEST_CASE_FIXTURE(Running, "a new trigger's values show, though another table no longer fits") {
    raw.run("ALTER TABLE counts DROP value;" + trigger("BEFORE UPDATE ON items", "new.value := 'set'; RETURN new;"));
    CHECK(set("a") == "set");
    CHECK_CONTAINS(thrown<UsageError>([&] { adjust(); }).what(), "counts.value: there is no such column");
}

TEST_CASE_FIXTURE(Running, "a new trigger that skips a write is caught") {
    raw.run(trigger("BEFORE UPDATE OR INSERT ON items", "RETURN NULL;") +
            trigger("BEFORE UPDATE ON counts", "RETURN NULL;", "skip"));
    CHECK_THROWS_AS(adjust(), DatabaseError);
    CHECK_THROWS_AS(set("a"), DatabaseError);
    refusal<DatabaseError>([](BusinessTransaction& tx) { tx.add(Item{}); });
}

TEST_CASE_FIXTURE(Running, "a new rule that swallows a write is caught") {
    raw.run("CREATE RULE keep AS ON DELETE TO items DO INSTEAD NOTHING");
    refusal<DatabaseError>([](BusinessTransaction& tx) { tx.remove<Item>(100); });
}

TEST_CASE_FIXTURE(Running, "a new policy that hides a row from a write is caught") {
    raw.run(clerk_role());
    const auto remove = [&] {
        db.retry("ann", [](BusinessTransaction& tx) { tx.remove<Item>(100); },
                 {.begin = {.settings = {{"role", "catalog_clerk"}}}});
    };
    raw.run(
        "ALTER TABLE items ENABLE ROW LEVEL SECURITY; CREATE POLICY see ON items FOR SELECT USING (true);"
        "CREATE POLICY change ON items FOR UPDATE USING (true)");
    CHECK_THROWS_AS(remove(), DatabaseError);
}

TEST_CASE_FIXTURE(Running, "a new foreign key's cascade is noticed") {
    raw.run("ALTER TABLE counts ADD FOREIGN KEY (id) REFERENCES items ON DELETE CASCADE");
    refusal<ConstraintViolation>([](BusinessTransaction& tx) { tx.remove<Item>(100); });
}

TEST_CASE_FIXTURE(Running, "a longer varchar takes longer text, in an import and in a commit") {
    raw.run("ALTER TABLE items ALTER value TYPE varchar(5)");
    CHECK(db.import <Item>("ann", std::vector<Item>{{0, "fiver"}}) == 1);
    raw.run("ALTER TABLE items ALTER value TYPE varchar(6)");
    CHECK(set("longer") == "longer");
}

TEST_CASE_FIXTURE(Running, "a commit that only adjusts shows what a new trigger stored") {
    raw.run(trigger("AFTER UPDATE ON counts", "UPDATE counts SET value = 0 WHERE value > 0; RETURN NULL;"));
    auto done = store([](BusinessTransaction& tx) {
        tx.read<Counted>(100, depends_on(&Counted::id));
        tx.adjust(&Counted::value, 100, 1);
    });
    CHECK(done.read<Counted>(100).value == 0);
}

TEST_CASE_FIXTURE(Running, "a key is drawn from a new default when the old one's sequence is gone") {
    raw.run("ALTER TABLE items ALTER id SET DEFAULT 1000 + (random() * 1e15)::bigint; DROP SEQUENCE items_id_seq");
    store([](BusinessTransaction& tx) {
        for (int row = 0; row < 10; ++row) {
            tx.add(Item{});
        }
    });
    CHECK(db.count<Item>(field(&Item::id) >= 1000) == 3);
}

}  // namespace holdfast::testing::migrations
