#include "firms.hpp"

#include <holdfast/mappers/scaffold.hpp>

namespace holdfast::testing {
namespace {

const Deed remove_job = [](BusinessTransaction& tx) { tx.remove<Job>(42); };
const Deed restore_job = [](BusinessTransaction& tx) { tx.restore<Job>(42); };
const Deed purge_job = [](BusinessTransaction& tx) { tx.purge<Job>(42); };
const Deed remove_client = [](BusinessTransaction& tx) { tx.remove<Client>(7); };

struct Marks : Firms {
    Marks() : Firms{tenants_model(Removal::soft)} {}

    /// Firm 1's job 42: its title and version, whether it is marked, and the number of its tasks.
    std::string job() {
        return server.value(
            "SELECT coalesce(max(concat_ws(' ', title, version, deleted_at IS NOT NULL, (SELECT count(*) FROM tasks "
            "WHERE firm = 1))), 'none') FROM jobs WHERE firm = 1 AND id = 42");
    }

    BusinessTransaction begun(const Deed& deed) const {
        auto tx = one.begin("martin");
        deed(tx);
        return tx;
    }
};

TEST_CASE_FIXTURE(Marks, "a removal marks the row and keeps its children, and nothing finds it by accident") {
    commit_in(one, remove_job);
    CHECK(job() == "roof 2 t 1");
    CHECK_FALSE(one.find<Job>(42));
    CHECK(one.select<Job>().empty());
    CHECK(one.sum<Job>(&Task::hours) == 0);
    one.stream<Job>({}, [](Job&) { FAIL("it was streamed"); });
    CHECK(db.across_tenants().count<Job>() == 1);
    CHECK_THROWS_AS(commit_in(one, remove_job), NotFound);
    CHECK_THROWS_AS(begun([](BusinessTransaction& tx) { tx.lock<Job>(42); }), NotFound);
    CHECK_THROWS_AS(begun([](BusinessTransaction& tx) { tx.lock<Task>({42, 1}); }), NotFound);
    CHECK_THROWS_AS(commit_in(one, [](BusinessTransaction& tx) { tx.adjust(&Job::visits, 42, 1); }), Conflict);
    commit_in(one, [](BusinessTransaction& tx) { CHECK(tx.find<Job>(42) == nullptr); });
}

TEST_CASE_FIXTURE(Marks, "a query can ask for deleted rows, and still gets only its tenant's") {
    commit_in(one, remove_job);
    commit_in(two, remove_job);
    commit_in(one, [](BusinessTransaction& tx) { tx.add(Job{.id = 1}); });
    CHECK(one.count(Query<Job>{}.with_deleted()) == 2);
    CHECK(one.sum<Job>(&Task::hours, Query<Job>{}.only_deleted()) == 10);
    int hours = 0;
    one.stream(Query<Job>{}.only_deleted(), [&](Job& job) { hours += job.tasks.at(0).hours; });
    CHECK(hours == 10);
    CHECK_THROWS_AS(one.count(Query<Rate>{}.only_deleted()), UsageError);
    const Deed look = [](BusinessTransaction& tx) {
        CHECK(tx.find<Job>(42) == nullptr);
        CHECK(tx.select(Query<Job>{}.only_deleted())[0].title == "roof");
        CHECK_THROWS_AS(tx.edit<Job>(42), NotFound);
        CHECK_THROWS_AS(tx.adjust(&Job::visits, 42, 1), NotFound);
        CHECK_THROWS_AS(tx.edit_all(Query<Job>{}.with_deleted()), UsageError);
    };
    auto suspended = begun(look);
    commit_draft(one, suspended.suspend());
    CHECK(job() == "roof 2 t 1");
    auto tx = begun(look);
    commit_in(one, restore_job);
    CHECK_THROWS_AS(tx.commit(), Conflict);
}

TEST_CASE_FIXTURE(Marks,
                  "a restoration brings the aggregate back with its edits, and is a change to what was missing") {
    commit_in(one, remove_job);
    auto missed = begun([](BusinessTransaction& tx) { tx.find<Job>(42); });
    auto tx = begun([](BusinessTransaction& own) { own.find<Job>(42); });
    tx.restore<Job>(42).title = "door";
    CHECK(tx.read<Job>(42).tasks.size() == 1);
    CHECK(tx.changes().at(0).differences.at(1).column == "deleted_at");
    commit_draft(one, tx.suspend());
    CHECK(job() == "door 3 f 1");
    CHECK(thrown<Conflict>([&] { missed.commit(); }).stale().at(0).kind == Stale::Kind::appeared);
    commit_in(one, restore_job);
    CHECK(job() == "door 3 f 1");
    CHECK_THROWS_AS(begun([](BusinessTransaction& own) { own.restore<Job>(1); }), NotFound);
}

TEST_CASE_FIXTURE(Marks, "removing and restoring undo each other, and only a purge deletes") {
    const auto in_turn = [](const Deed& first, const Deed& second) -> Deed {
        return [=](BusinessTransaction& tx) {
            first(tx);
            second(tx);
        };
    };
    const Deed add_job = [](BusinessTransaction& tx) { tx.add(Job{.id = 42, .title = "new"}); };
    commit_in(one, in_turn(remove_job, restore_job));
    CHECK_THROWS_AS(commit_in(one, purge_job), NotFound);
    CHECK_THROWS_AS(commit_in(one, in_turn(remove_job, add_job)), UsageError);
    CHECK(job() == "roof 1 f 1");
    commit_in(one, remove_job);
    commit_in(one, in_turn(restore_job, remove_job));
    CHECK_CONTAINS(thrown<ConstraintViolation>([&] { commit_in(one, add_job); }).what(), "restore or purge");
    CHECK(job() == "roof 2 t 1");
    commit_in(one, in_turn(purge_job, add_job));
    CHECK(job() == "new 3 f 0");
    commit_in(two, remove_job);
    auto tx = two.begin("martin");
    purge_job(tx);
    commit_draft(two, tx.suspend());
    CHECK(server.value<int>("SELECT (SELECT count(*) FROM jobs) + (SELECT count(*) FROM tasks)") == 1);
}

TEST_CASE_FIXTURE(Marks, "a removal conflicts with an edit as a real one does") {
    const Deed edit = [](BusinessTransaction& tx) { tx.edit<Job>(42).title += "!"; };
    auto remover = begun(remove_job);
    commit_in(one, edit);
    CHECK_THROWS_AS(remover.commit(), Conflict);
    auto yielding = begun(edit);
    auto insisting = begun(edit);
    auto second_remover = begun(remove_job);
    remover.resolve(remover.rebase().at(0).id, Resolution::keep_mine);
    remover.commit();
    CHECK(thrown<Conflict>([&] { yielding.commit(); }).stale().at(0).kind == Stale::Kind::removed);
    yielding.resolve(yielding.rebase().at(0).id, Resolution::take_theirs);
    CHECK(yielding.find<Job>(42) == nullptr);
    yielding.commit();
    CHECK(second_remover.rebase().empty());
    second_remover.commit();
    CHECK(job() == "roof! 3 t 1");
    const Clash clash = insisting.rebase().at(0);
    CHECK(clash.kind == Clash::Kind::row);
    insisting.resolve(clash.id, Resolution::keep_mine);
    insisting.commit();
    CHECK(job() == "roof!! 4 f 1");
}

TEST_CASE_FIXTURE(Marks, "a purge conflicts with a restoration") {
    commit_in(one, remove_job);
    auto tx = begun(purge_job);
    commit_in(one, restore_job);
    CHECK_THROWS_AS(tx.commit(), Conflict);
    CHECK(job() == "roof 3 f 1");
}

TEST_CASE_FIXTURE(Marks, "a restoration says which unique value is taken, and a removal frees one at once") {
    server.run("CREATE UNIQUE INDEX one_name ON clients (name) WHERE deleted IS NOT TRUE");
    commit_in(one, [](BusinessTransaction& tx) {
        tx.add(Client{9, "Ada"});
        remove_client(tx);
    });
    auto tx = begun([](BusinessTransaction& own) { own.restore<Client>(7); });
    const auto error = thrown<ConstraintViolation>([&] { tx.commit(); });
    CHECK_CONTAINS(error.what(), "Cannot restore clients 7: another row now has its name, which one_name");
    CHECK(error.facts().column == "name");
    CHECK_CONTAINS(error.facts().detail, "Ada");
    tx.remove<Client>(9);
    tx.commit();
    CHECK(one.select<Client>().at(0).id == 7);
}

TEST_CASE_FIXTURE(Marks, "an old job keeps its deleted client, and a new one cannot refer to it") {
    server.run("ALTER TABLE jobs ADD FOREIGN KEY (firm, client_id) REFERENCES clients");
    const Database keyed = Database{server.url(), tenants_model(Removal::soft)}.for_tenant("1");
    commit_in(keyed, remove_client);
    commit_in(keyed, [](BusinessTransaction& tx) {
        tx.edit<Job>(42, with(&Job::client_id)).title = "door";
        CHECK(tx.find<Client>(7) == nullptr);
    });
    const Job fresh{.id = 1, .client_id = 7};
    CHECK_THROWS_AS(commit_in(keyed, [&](BusinessTransaction& tx) { tx.add(fresh); }), ConstraintViolation);
    CHECK_THROWS_AS(keyed.import <Job>("martin", std::vector{fresh}), ConstraintViolation);
    CHECK_THROWS_AS(commit_in(keyed, [](BusinessTransaction& tx) { tx.purge<Client>(7); }), ConstraintViolation);
}

TEST_CASE_FIXTURE(Marks, "a path still shows a deleted client, and a deleted job refers to nothing") {
    const Condition<Client> busy = referenced_by<Client>(&Job::client_id);
    commit_in(one, remove_client);
    CHECK(hours_by_client(one) == "Ada 10;");
    CHECK(one.count(Query<Client>{busy}.with_deleted()) == 1);
    auto tx = begun([](BusinessTransaction& own) { CHECK(hours_by_client(own) == "Ada 10;"); });
    commit_in(one, remove_job);
    CHECK_THROWS_AS(tx.commit(), Conflict);
    CHECK(hours_by_client(one).empty());
    CHECK(hours_by_client(one, Query<Job>{}.only_deleted()) == "Ada 10;");
    CHECK(one.count(Query<Client>{busy}.with_deleted()) == 0);
}

TEST_CASE_FIXTURE(Marks, "a removal waits for a commit that refers to the row") {
    CHECK(waits_for(
        one, [](BusinessTransaction& tx) { tx.add(Job{.id = 1, .client_id = 7}); },
        [&] { commit_in(one, remove_client); }));
}

TEST_CASE("offline locks reach a deleted row to restore it, or to edit what it locks") {
    Firms firms{firm_model([](auto& client, auto& job) {
        client.tenant("firm").soft_delete("deleted").locking(Locking::exclusive_write);
        job.tenant("firm").locking(Locking::exclusive_write).template locked_by<Client>(&Job::client_id);
    })};
    commit_in(firms.one, remove_client);
    commit_in(firms.one, [](BusinessTransaction& tx) { tx.edit<Job>(42).title = "door"; });
    auto tx = firms.one.begin("martin");
    CHECK_THROWS_AS(tx.edit<Client>(7), NotFound);
    CHECK(tx.locks().empty());
    tx.restore<Client>(7);
    CHECK_THROWS_AS(commit_in(firms.one, [](BusinessTransaction& other) { other.restore<Client>(7); }), LockDenied);
    tx.commit();
    CHECK(firms.one.find<Client>(7));
}

TEST_CASE("a mapping that forgets soft deletion cannot write, and its drafts neither restore nor purge") {
    Firms firms;
    Texts drafts;
    for (const Deed& deed : {remove_job, Deed{[](BusinessTransaction& tx) { tx.edit<Job>(42).title = "door"; }}}) {
        auto tx = firms.one.begin("martin");
        deed(tx);
        drafts.push_back(tx.suspend());
    }
    const Database newer = Database{firms.server.url(), tenants_model(Removal::soft)}.for_tenant("1");
    CHECK_CONTAINS(thrown<UsageError>([&] { commit_in(firms.one, remove_job); }).what(), "soft_delete (");
    commit_in(newer, remove_job);
    for (const std::string& draft : drafts) {
        CHECK(thrown<Conflict>([&] { commit_draft(newer, draft); }).stale().at(0).kind == Stale::Kind::removed);
    }
}

TEST_CASE("soft deletion needs no tenant, and a member can show the mark") {
    Model model;
    model.entity<Client>("clients").key(&Client::id, "id").column(&Client::name, "gone").soft_delete("gone");
    Firms firms{model, "CREATE TABLE clients (id int PRIMARY KEY, gone boolean NOT NULL)"};
    firms.db.import <Client>("martin", std::vector<Client>{{7, "t"}});
    auto tx = firms.db.begin("martin");
    remove_client(tx);
    const std::string draft = tx.suspend();
    CHECK(firms.server.value<int>("SELECT format FROM holdfast.drafts") > 1);
    commit_draft(firms.db, draft);
    CHECK(firms.db.select(Query<Client>{}.with_deleted()).at(0).name == "t");
}

TEST_CASE("a new row cannot take a deleted one's key where no index would refuse it") {
    Model model;
    model.entity<Client>("shown").key(&Client::id, "id").soft_delete("gone");
    Firms firms{model, "CREATE TABLE clients AS SELECT 7 AS id, true AS gone; CREATE VIEW shown AS TABLE clients"};
    CHECK_THROWS_AS(commit_in(firms.db, [](BusinessTransaction& tx) { tx.add(Client{7}); }), ConstraintViolation);
}

TEST_CASE("a model's printed tables suit its marks, and a model that cannot keep them is refused") {
    Firms firms{tenants_model(Removal::soft), create_tables_sql(tenants_model(Removal::soft))};
    const auto refusal = [&](const Model& model) -> std::string {
        return thrown<UsageError>([&] { Database{firms.server.url(), model}; }).what();
    };
    Model model = tenants_model(Removal::soft);
    model.entity<Task>("jobs").tenant("firm").key(&Task::number, "id").read_only();
    CHECK_CONTAINS(refusal(model), "has soft deletion by deleted_at, so all need it");
    const std::string mismatches = refusal(firm_model([](auto& client, auto& job) {
        client.tenant("firm").soft_delete("deleted").immutable();
        job.tenant("firm").soft_delete("deleted_at").soft_delete("title");
    }));
    CHECK_CONTAINS(mismatches, "an immutable row is never removed");
    CHECK_CONTAINS(mismatches, "only one column");
    CHECK_CONTAINS(mismatches, "needs a boolean or a nullable timestamp");
}

}  // namespace
}  // namespace holdfast::testing
