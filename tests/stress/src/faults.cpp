#include "faults.hpp"

#include "dice.hpp"

#include <holdfast/testing/wait.hpp>

#include <algorithm>
#include <atomic>
#include <memory>
#include <thread>

namespace stress {
namespace {

enum class Fault { kill, cut_before_commit, cut_during_commit, delay_commit, cut_after_commit, crash };

/// For every eight seconds, one crash and four of each other fault.
std::vector<Fault> fault_schedule(std::chrono::seconds length, Dice& dice) {
    std::vector<Fault> schedule;
    for (auto left = length; left.count() > 0; left -= std::chrono::seconds{8}) {
        const auto round = std::ssize(schedule);
        schedule.push_back(Fault::crash);
        for (int fault = 0; fault < static_cast<int>(Fault::crash); ++fault) {
            schedule.insert(schedule.end(), 4, static_cast<Fault>(fault));
        }
        std::shuffle(schedule.begin() + round, schedule.end(), dice.engine());
    }
    return schedule;
}

// Words of the first statement of a commit, and of the last before its COMMIT.
constexpr const char* commit_start = "INSERT INTO holdfast.receipts";
constexpr const char* commit_end = "INSERT INTO journal";

using Aim = void (holdfast::testing::Relay::*)(const std::string&, holdfast::testing::Relay::Action);

void strike(holdfast::testing::Relay& relay, Aim aim, const char* words) {
    const auto struck = std::make_shared<std::atomic<bool>>();
    (relay.*aim)(words, [struck] { *struck = true; });
    holdfast::testing::wait_until("a client sends a commit", [&] { return struck->load(); });
}

}  // namespace

Faults cause_faults(const Plan& plan, Run& run, holdfast::testing::Relay& relay,
                    holdfast::testing::PostgresServer& server) {
    using holdfast::testing::Relay;
    Dice dice{{plan.seed}};
    Faults faults;
    const std::vector<Fault> schedule = fault_schedule(plan.length, dice);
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
                strike(relay, &Relay::hold_back, fault == Fault::delay_commit ? commit_start : commit_end);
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
        }
    }
    relay.cut_at_random(0);
    faults.connection_cuts = relay.cuts();
    return faults;
}

}  // namespace stress
