#include "rows.hpp"

#include <future>

namespace holdfast::testing::gates {

/// Whether the commit of `reading`, in a process of its own, waits for that of `writing`, and then sees it.
bool meet(TestDatabase& raw, const Model& writers, const Work& writing, const Model& readers, const Work& reading) {
    const Database writer{raw.url(), writers};
    const Database reader{raw.url(), readers};
    auto bob = reader.begin("bob");
    reading(bob);
    bob.execute_at_commit({"SELECT set_config('app.done', 'yes', true)"});
    SystemTransaction unfinished{writer.pool()};
    auto ann = writer.begin("ann", {.within = &unfinished});
    writing(ann);
    ann.commit();
    std::future<void> commit = std::async(std::launch::async, [&] { bob.commit(); });
    while (commit.wait_for(std::chrono::milliseconds{1}) != std::future_status::ready &&
           !raw.value<bool>("SELECT EXISTS (SELECT FROM pg_locks JOIN pg_stat_activity USING (pid) "
                            "WHERE NOT granted AND datname = current_database())")) {
    }
    unfinished.commit();
    try {
        commit.get();
    } catch (const Conflict&) {
        return true;
    }
    return false;
}

bool insert_meets_count(TestDatabase& raw, const char* written, const char* counted) {
    return meet(
        raw, pair_model(written),
        [](auto& tx) {
            tx.add(Item{1, "new"});
        },
        pair_model(counted), [](auto& tx) { tx.template count<Item>(); });
}

const std::string tree = R"(
    CREATE TABLE top (id bigint PRIMARY KEY, value text) PARTITION BY RANGE (id);
    CREATE TABLE middle PARTITION OF top DEFAULT PARTITION BY RANGE (id);
    CREATE TABLE leaf PARTITION OF middle DEFAULT;
    CREATE VIEW of_leaf AS TABLE leaf;
    CREATE VIEW of_top AS TABLE top;
    CREATE TABLE parent (id bigint PRIMARY KEY, value text);
    CREATE TABLE heir (PRIMARY KEY (id)) INHERITS (parent);
    CREATE TABLE other_heir (PRIMARY KEY (id)) INHERITS (parent);
    CREATE VIEW of_parent AS TABLE parent;)";

TEST_CASE("a query waits for a writer that reaches its rows through a partition, a parent or a view") {
    TestDatabase& raw = reset_database(tree);
    for (const auto& way : {std::pair{"top", "of_leaf"},
                            {"top", "middle"},
                            {"leaf", "top"},
                            {"middle", "of_top"},
                            {"of_leaf", "top"},
                            {"of_top", "leaf"},
                            {"heir", "of_parent"}}) {
        CAPTURE(std::string{way.first} + " and " + way.second);
        CHECK(insert_meets_count(raw, way.first, way.second));
        raw.run("TRUNCATE top, parent");
    }
}

TEST_CASE("a query closes the gates that earlier releases pass, and none that mere siblings share") {
    Model model;
    map_pair<Item>(model, "leaf");
    map_pair<OtherItem>(model, "of_top");
    map_pair<Basket>(model, "heir");
    const Site site{tree, model, Route::direct};
    auto tx = site.db.begin("ann");
    tx.count<OtherItem>();
    tx.count<Basket>();
    Texts closed;
    tx.during_commit([&](SystemTransaction&) {
        closed = site.raw.rows(
            "SELECT relname FROM pg_locks JOIN pg_class ON oid = objid WHERE locktype = 'advisory' AND mode = "
            "'ExclusiveLock' ORDER BY 1");
    });
    tx.commit();
    CHECK(closed == Texts{"heir", "leaf", "top"});
}

TEST_CASE("a row of a view that cannot be locked is held still while it is written") {
    TestDatabase& raw = reset_database(
        "CREATE TABLE items (id bigint PRIMARY KEY, value text); INSERT INTO items VALUES (1, 'old');"
        "CREATE VIEW shown AS SELECT DISTINCT * FROM items;" +
        trigger("INSTEAD OF UPDATE ON shown", "UPDATE items SET value = new.value WHERE id = old.id; RETURN new;"));
    const Work edit = [](BusinessTransaction& tx) { tx.edit<Item>(1).value += '+'; };
    CHECK(meet(raw, pair_model("items"), edit, pair_model("shown"), edit));
    CHECK(meet(raw, pair_model("shown"), edit, pair_model("shown"), edit));
    CHECK(raw.value("SELECT value FROM items") == "old++");
}

}  // namespace holdfast::testing::gates
