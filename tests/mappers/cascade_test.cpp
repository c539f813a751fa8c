#include "site.hpp"

#include <future>

namespace holdfast::testing::cascades {

struct Project {
    int id{};
    std::string code{};
};

struct Task {
    int id{};
    std::optional<int> owner{};
    std::string title{};
};

/// Projects 1 and 2, and task 1, whose `owner` is 1 and refers to what `reference` says. Boards are not mapped.
Site projects(const std::string& reference, Route route = each_route()) {
    Model model;
    model.entity<Project>("projects").key(&Project::id, "id").column(&Project::code, "code");
    model.entity<Task>("tasks").key(&Task::id, "id").column(&Task::owner, "owner").column(&Task::title, "title");
    return {
        "CREATE TABLE projects (id int PRIMARY KEY, code text); INSERT INTO projects VALUES (1, 'a'), (2, 'b');"
        "CREATE TABLE boards (id int PRIMARY KEY, project int REFERENCES projects ON DELETE CASCADE);"
        "INSERT INTO boards VALUES (1, 1), (2, 2);"
        "CREATE TABLE lanes (id int PRIMARY KEY, board int REFERENCES boards ON DELETE CASCADE);"
        "INSERT INTO lanes VALUES (1, 1), (2, 2);"
        "CREATE TABLE tasks (id int PRIMARY KEY, title text DEFAULT '', owner int CONSTRAINT owned REFERENCES " +
            reference + "); INSERT INTO tasks (id, owner) VALUES (1, 1)",
        model, route};
}

const Texts reaching{"projects ON DELETE CASCADE", "projects ON DELETE SET NULL", "boards ON DELETE CASCADE",
                     "lanes ON DELETE SET NULL"};

void remove_project(BusinessTransaction& tx) {
    tx.remove<Project>(1);
}

Texts tasks(Site& site) {
    return site.raw.rows("SELECT id, owner FROM tasks ORDER BY id");
}

TEST_CASE("a cascade may not reach another aggregate unseen, but may once its rows are re-pointed or removed") {
    const Route route = each_route();
    for (const std::string& reference : reaching) {
        CAPTURE(reference);
        Site site = projects(reference, route);
        const auto error = site.refusal<ConstraintViolation>(remove_project);
        CHECK(error.facts().sqlstate == "23503");
        CHECK(error.facts().table == "tasks");
        CHECK_CONTAINS(error.what(), "Cannot remove projects 1");
        CHECK(tasks(site) == Texts{"1|1"});

        site.store([](BusinessTransaction& tx) {
            tx.remove<Project>(1);
            tx.edit<Task>(1).owner = 2;
        });
        CHECK(tasks(site) == Texts{"1|2"});
        site.store([](BusinessTransaction& tx) {
            tx.remove<Project>(2);
            tx.remove<Task>(1);
        });
        CHECK(site.raw.rows("SELECT id FROM projects UNION SELECT id FROM lanes UNION SELECT id FROM tasks").empty());
    }
}

TEST_CASE("a reference that is being made while its target is removed is waited for, and then refuses the removal") {
    for (const std::string& reference : reaching) {
        CAPTURE(reference);
        Site site = projects(reference, Route::direct);
        auto removal = site.stage([](BusinessTransaction& tx) { tx.remove<Project>(2); });
        SystemTransaction open{site.db.pool()};
        auto referrer = site.db.begin("bo", {.within = &open});
        referrer.add(Task{2, 2});
        referrer.commit();
        auto removing = std::async(std::launch::async, [&] { removal.commit(); });
        site.raw.wait_for_blocked();
        open.commit();
        CHECK_THROWS_AS(removing.get(), ConstraintViolation);
        CHECK(tasks(site) == Texts{"1|1", "2|2"});
    }
}

TEST_CASE("a cascade within one table spares a row that refers to itself, and no other") {
    Site site = projects("tasks ON DELETE CASCADE");
    site.raw.run("INSERT INTO tasks (id, owner) VALUES (2, 1), (3, 2)");
    const auto remove = [](const std::vector<int>& ids) -> Work {
        return [ids](BusinessTransaction& tx) {
            for (const int id : ids) {
                tx.remove<Task>(id);
            }
        };
    };
    CHECK(site.refusal<ConstraintViolation>(remove({1, 2})).facts().constraint == "owned");
    CHECK(tasks(site).size() == 3);
    site.store(remove({1, 2, 3}));
    CHECK(tasks(site).empty());
}

TEST_CASE("an update may not cascade into another aggregate either") {
    struct Alias {
        int id{};
        std::optional<std::string> code{};
    };
    Model model;
    model.entity<Project>("projects").key(&Project::id, "id").column(&Project::code, "code");
    model.entity<Alias>("aliases").key(&Alias::id, "id").column(&Alias::code, "code");
    Site site{
        "CREATE TABLE projects (id int PRIMARY KEY, code text UNIQUE); INSERT INTO projects VALUES (1, 'a');"
        "CREATE TABLE aliases (id int PRIMARY KEY, code text REFERENCES projects (code) ON UPDATE CASCADE);"
        "INSERT INTO aliases VALUES (1, 'a')",
        model};
    const auto error =
        site.refusal<ConstraintViolation>([](BusinessTransaction& tx) { tx.edit<Project>(1).code = "b"; });
    CHECK(error.facts().table == "aliases");
    site.store([](BusinessTransaction& tx) { tx.edit<Alias>(1).code = tx.edit<Project>(1).code = "b"; });
    CHECK(site.raw.rows("TABLE aliases") == Texts{"1|b"});
}

TEST_CASE("rows that a cascade would delete are removed with no false conflict, and a real one deletes nothing") {
    Site site = projects("projects ON DELETE CASCADE");
    const Work remove_both = [](BusinessTransaction& tx) {
        tx.remove<Project>(1);
        tx.remove<Task>(1);
    };
    auto stale = site.stage(remove_both);
    site.store([](BusinessTransaction& tx) { tx.edit<Task>(1).title = "edited"; });
    CHECK_THROWS_AS(stale.commit(), Conflict);
    CHECK(site.db.find<Project>(1));
    site.store(remove_both);
    CHECK(tasks(site).empty());
}

TEST_CASE("an aggregate's own children may cascade, but the links that another aggregate owns may not") {
    struct Plan {
        int id{};
        std::vector<int> projects{};
    };
    Model model;
    model.entity<Project>("projects").key(&Project::id, "id");
    model.entity<Plan>("plans").key(&Plan::id, "id").links(&Plan::projects, "planned", "plan", "project");
    Site site{
        "CREATE TABLE projects (id int PRIMARY KEY); INSERT INTO projects VALUES (1), (2);"
        "CREATE TABLE plans (id int PRIMARY KEY); INSERT INTO plans VALUES (1);"
        "CREATE TABLE planned (plan int REFERENCES plans ON DELETE CASCADE,"
        "    project int REFERENCES projects ON DELETE CASCADE, PRIMARY KEY (plan, project));"
        "INSERT INTO planned VALUES (1, 1)",
        model};
    CHECK(site.refusal<ConstraintViolation>(remove_project).facts().table == "planned");
    const Work remove_plan = [](BusinessTransaction& tx) { tx.remove<Plan>(1); };
    auto stale = site.stage(remove_plan);
    site.store([](BusinessTransaction& tx) { tx.edit<Plan>(1).projects.push_back(2); });
    CHECK_THROWS_AS(stale.commit(), Conflict);
    site.store(remove_plan);
    CHECK(site.raw.rows("TABLE planned").empty());
}

}  // namespace holdfast::testing::cascades
