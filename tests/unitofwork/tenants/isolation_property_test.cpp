#include "firms.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace holdfast::testing {
namespace {

std::string spelled(const Job& job) {
    std::string text = std::to_string(job.id) + ' ' + job.title + ' ' + std::to_string(job.client_id.value_or(0)) +
                       ' ' + std::to_string(job.visits) + ' ' + std::to_string(job.invoice.value_or(0));
    for (const Task& task : job.tasks) {
        text += ' ' + std::to_string(task.number) + ':' + std::to_string(task.hours);
    }
    return text + ';';
}

/// One tenant's random calls, on few keys and names. Two transactions stay open between its steps, with their locks.
class Clerk {
public:
    Clerk(Database db, unsigned seed) : db_{std::move(db)}, random_{seed} {}

    /// Makes a call, and tells all that it showed.
    std::string step() {
        shown_.clear();
        id_ = 40 + roll(4);
        try {
            roll(4) == 0 ? use_database() : use_transaction(open_.at(static_cast<std::size_t>(roll(2))));
        } catch (const Error& error) {
            shown_ += std::string{typeid(error).name()} + ' ' + error.facts().table + ' ' + error.facts().key;
        }
        return shown_;
    }

private:
    int roll(unsigned sides) { return static_cast<int>(random_() % sides); }
    std::string word() { return "w" + std::to_string(roll(3)); }
    void show(const Job& job) { shown_ += spelled(job); }
    void show(std::int64_t number) { shown_ += std::to_string(number) + ';'; }
    Job fresh_job() { return {.id = id_, .client_id = 7 + roll(2), .title = word(), .tasks = {{1, roll(50)}}}; }

    Query<Job> query() {
        const std::array<Condition<Job>, 3> conditions{field(&Job::title) == word() || field(&Job::id) > 40,
                                                       !any(&Job::tasks, field(&Task::hours) > roll(50)),
                                                       field(&Job::id) == id_};
        Query<Job> chosen{conditions.at(static_cast<std::size_t>(roll(3)))};
        if (roll(4) == 0) {
            chosen.with_deleted();
        }
        return roll(3) == 0 ? chosen.after({.id = id_ - 1}).limit(2) : chosen;
    }

    void use_database() {
        const std::vector<std::function<void()>> calls{
            [&] { show(db_.read<Job>(id_)); },
            [&] { show(db_.read<Rate>("day").amount); },
            [&] {
                std::ranges::for_each(db_.with_settings({{"app.x", "y"}}).select(query()),
                                      [&](const Job& job) { show(job); });
            },
            [&] { db_.stream(query(), [&](const Job& job) { show(job); }); },
            [&] { show(db_.sum<Job>(&Task::hours, query())); },
            [&] { shown_ += hours_by_client(db_, query()); },
            [&] { show(db_.count<Client>(referenced_by<Client>(&Job::client_id, field(&Job::title) == word()))); },
            [&] { show(db_.seeing(db_.commit_token()).max(&Job::visits).value_or(-1)); },
            [&] { db_.transact({}, [&](SystemTransaction& tx) { show(db_.within(tx).count<Job>()); }); },
            [&] { db_.import <Job>("martin", std::vector{fresh_job()}); },
            [&] { show(db_.receipt("martin", word()) ? 1 : 0); },
            [&] { show(std::ssize(db_.drafts().list())); },
            [&] { db_.start_numbers_at("invoices", roll(100)); },
            [&] {
                db_.retry("martin", [&](BusinessTransaction& tx) { tx.adjust(&Job::visits, id_, 1); },
                          {1, {.idempotency_key = word()}});
            },
        };
        calls.at(random_() % calls.size())();
    }

    void use_transaction(std::optional<BusinessTransaction>& slot) {
        BusinessTransaction& tx = slot ? *slot : slot.emplace(db_.begin("martin"));
        const std::vector<std::function<void()>> calls{
            [&] { shown_ += tx.read<Client>(tx.read<Job>(id_, with(&Job::client_id)).client_id.value_or(0)).name; },
            [&] { shown_ += tx.etag(tx.read<Client>(7)).str(); },
            [&] { show(tx.read<Rate>("day").amount); },
            [&] {
                show(tx.read_all<Job>({42, id_}).back());
            },
            [&] { std::ranges::for_each(tx.edit_all(query()), [&](Job& job) { show(++job.visits); }); },
            [&] { show(tx.sum<Job>(&Task::hours, query())); },
            [&] { shown_ += hours_by_client(tx, query()); },
            [&] { roll(3) == 0 ? tx.remove<Client>(7) : (void)tx.restore<Client>(7); },
            [&] { tx.edit<Job>(id_) = fresh_job(); },
            [&] { tx.edit<Job>(id_).tasks.clear(); },
            [&] { tx.add(fresh_job()); },
            [&] { tx.remove<Job>(id_); },
            [&] { show(tx.restore<Job>(id_)); },
            [&] { tx.purge<Job>(id_); },
            [&] { tx.adjust(&Job::visits, id_, 3); },
            [&] { tx.assign_number(tx.edit<Job>(id_), &Job::invoice, "invoices"); },
            [&] { tx.lock(word()); },
            [&] { tx.lock<Job>(id_); },
            [&] {
                tx.lock<Task>({id_, 1});
            },
            [&] { tx = db_.resume(tx.suspend(), "martin"); },
            [&] { finish(slot); },
            [&] { finish(slot); },
            [&] { finish(slot); },
            [&] { finish(slot); },
        };
        calls.at(random_() % calls.size())();
    }

    void finish(std::optional<BusinessTransaction>& slot) {
        BusinessTransaction tx = std::move(*std::exchange(slot, std::nullopt));
        try {
            for (const Clash& clash : roll(2) == 0 ? tx.rebase() : std::vector<Clash>{}) {
                shown_ += clash.key + ';';
                clash.needs_choice() ? tx.resolve(clash.id, Resolution::keep_mine) : tx.accept(clash.id);
            }
            tx.commit();
            shown_ += "committed";
        } catch (const Error&) {
            tx.abandon();
            throw;
        }
    }

    Database db_;
    std::mt19937 random_;
    std::array<std::optional<BusinessTransaction>, 2> open_;
    int id_ = 0;
    std::string shown_;
};

std::string rows_of(Firms& firms, const std::string& firm) {
    return firms.server.value(
        "SELECT ARRAY(SELECT to_jsonb(j) - 'deleted_at' || jsonb_build_array(deleted_at IS NULL) FROM jobs j WHERE "
        "firm = " +
        firm + " ORDER BY id)::text || ARRAY(SELECT t FROM tasks t WHERE firm = " + firm + " ORDER BY t)::text");
}

void check_isolation(const Model& model, unsigned seed) {
    CAPTURE(seed);
    const auto alone = [](const std::string& other) {
        std::string script = firm_tables;
        for (const std::string table : {"tasks", "jobs", "clients", "rates"}) {
            script.append("DELETE FROM ").append(table).append(" WHERE firm = ").append(other).append(";");
        }
        return script;
    };
    Firms together{model};
    Firms first{model, alone("2")};
    Firms second{model, alone("1")};
    std::array<Clerk, 4> clerks{
        {{together.one, seed}, {first.one, seed}, {together.two, seed + 100}, {second.two, seed + 100}}};
    int commits = 0;
    for (std::size_t step = 0; step < 500; ++step) {
        CAPTURE(step);
        const std::string shown = clerks.at(step % 2 * 2).step();
        REQUIRE(shown == clerks.at(step % 2 * 2 + 1).step());
        commits += shown.ends_with("committed") ? 1 : 0;
    }
    CHECK(commits > 20);
    CHECK(rows_of(together, "1") == rows_of(first, "1"));
    CHECK(rows_of(together, "2") == rows_of(second, "2"));
}

TEST_CASE("each of two tenants with equal keys sees and stores what it would in a database of its own") {
    check_isolation(tenants_model(), 1);
    check_isolation(tenants_model(Removal::soft), 2);
}

}  // namespace
}  // namespace holdfast::testing
