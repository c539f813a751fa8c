#include "faults.hpp"

#include "dice.hpp"

#include <holdfast/testing/wait.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <future>
#include <memory>
#include <thread>

namespace stress {
namespace {

enum class Fault { kill, cut_before_commit, cut_during_commit, delay_commit, cut_after_commit, crash, freeze, silence };

/// For every eight seconds, one crash, one of each stall, and four of each other fault.
std::vector<Fault> fault_schedule(std::chrono::seconds length, Stalls stalls, Dice& dice) {
    std::vector<Fault> schedule;
    for (auto left = length; left.count() > 0; left -= std::chrono::seconds{8}) {
        const auto round = std::ssize(schedule);
        schedule.push_back(Fault::crash);
        if (stalls == Stalls::yes) {
            schedule.insert(schedule.end(), {Fault::freeze, Fault::silence});
        }
        for (int fault = 0; fault < static_cast<int>(Fault::crash); ++fault) {
            schedule.insert(schedule.end(), 4, static_cast<Fault>(fault));
        }
        std::shuffle(schedule.begin() + round, schedule.end(), dice.engine());
    }
    return schedule;
}

// Words of the first statement of either kind of commit, and of the last before its COMMIT.
constexpr std::array commit_starts{"INSERT INTO holdfast.attempts", "INSERT INTO holdfast.receipts"};
constexpr const char* commit_end = "INSERT INTO journal";

using Aim = void (holdfast::testing::Relay::*)(const std::string&, holdfast::testing::Relay::Action);

void strike(holdfast::testing::Relay& relay, Aim aim, const char* words) {
    const auto struck = std::make_shared<std::atomic<bool>>();
    (relay.*aim)(words, [struck] { *struck = true; });
    holdfast::testing::wait_until("a client sends a commit", [&] { return struck->load(); });
}

/// Stops a commit that holds all its locks, until the others have shown that they get on without it.
void stall(Run& run, holdfast::testing::Relay& relay, bool freezes) {
    const auto struck = std::make_shared<std::atomic<pid_t>>();
    std::promise<void> over;
    relay.fall_silent_before(commit_end, [struck, ended = over.get_future().share()](pid_t client) {
        *struck = client;
        ended.wait();
    });
    holdfast::testing::wait_until("a client sends a commit", [&] { return *struck > 0; });
    if (freezes) {
        kill(*struck, SIGSTOP);
    }
    run.expect_commits(100, std::chrono::seconds{20});
    kill(*struck, SIGCONT);
    over.set_value();
}

}  // namespace

Faults cause_faults(const Plan& plan, Stalls stalls, Run& run, holdfast::testing::Relay& relay,
                    holdfast::testing::PostgresServer& server) {
    using holdfast::testing::Relay;
    Dice dice{{plan.seed}};
    Faults faults;
    const std::vector<Fault> schedule = fault_schedule(plan.length, stalls, dice);
    auto due = std::chrono::steady_clock::now();
    const auto deadline = deadline_of(plan);
    int commits_due = 0;
    relay.cut_at_random(0.001, plan.seed);
    for (const Fault fault : schedule) {
        due += std::chrono::milliseconds{plan.length} / std::ssize(schedule);
        std::this_thread::sleep_until(due);
        run.wait_for_commits(commits_due += 15, deadline);  // or a slow machine would have faults and no work
        switch (fault) {
            case Fault::kill:
                run.clients().kill(dice.between(0, Clients::count - 1));
                ++faults.client_kills;
                break;
            case Fault::cut_before_commit:
                strike(relay, &Relay::cut_before, commit_end);
                break;
            case Fault::cut_during_commit:
            case Fault::delay_commit:
                // The client sends its commit again while the first is still on its way, in part or whole.
                strike(relay, &Relay::hold_back,
                       fault == Fault::delay_commit ? commit_starts.at(dice.one_in(2) ? 0 : 1) : commit_end);
                std::this_thread::sleep_for(std::chrono::milliseconds{dice.between(0, 30)});
                relay.deliver_held();
                break;
            case Fault::cut_after_commit:
                strike(relay, &Relay::cut_after, commit_end);
                ++faults.cuts_after_commit;
                break;
            case Fault::crash:
                run.survive([&] {
                    server.crash();
                    server.start();
                });
                ++faults.server_crashes;
                break;
            case Fault::freeze:
            case Fault::silence:
                stall(run, relay, fault == Fault::freeze);
                ++(fault == Fault::freeze ? faults.client_freezes : faults.silent_links);
                break;
        }
    }
    relay.cut_at_random(0);
    faults.connection_cuts = relay.cuts();
    return faults;
}

}  // namespace stress
