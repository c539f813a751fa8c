#include "../parts.hpp"
#include "tables.hpp"
#include "terminal.hpp"

#include <holdfast/testing/relay.hpp>

#include <algorithm>

namespace holdfast::bench {
namespace tpcc {
namespace {

/// What one terminal has shown.
struct Tally {
    Confirmation sum{};
    int rollbacks = 0;

    bool operator==(const Tally&) const = default;

    void run(const Terminal& terminal, const Input& input) {
        if (const Payment* payment = std::get_if<Payment>(&input)) {
            terminal.pay(*payment);
        } else if (const std::optional<Confirmation> confirmation = terminal.enter(std::get<NewOrder>(input))) {
            sum = {sum.total + confirmation->total, sum.brands + confirmation->brands};
        } else {
            ++rollbacks;
        }
    }
};

/// A contender, with a database of its own.
struct Entrant {
    std::string name;
    std::function<Terminal(const std::string& url)> connect;
    testing::TestDatabase database;
    std::vector<Terminal> clients{};
    std::array<Tally, terminals> tallies{};

    /// Returns transactions a second. As in the specification, those that roll back count.
    double take_turn(const Scale& scale, int turn, int count) {
        std::vector<std::vector<Input>> inputs;
        inputs.reserve(terminals);
        for (int terminal = 0; terminal < terminals; ++terminal) {
            inputs.push_back(inputs_of(scale, terminal, turn, count));
        }
        const auto work = [&](int number) {
            const auto terminal = static_cast<std::size_t>(number);
            for (const Input& input : inputs[terminal]) {
                tallies.at(terminal).run(clients[terminal], input);
            }
        };
        return terminals * count / seconds_of([&] { on_threads(terminals, work); });
    }
};

/// With no `delay`, the terminals use the loopback interface.
Figures run_contest(const Stage& stage, std::optional<std::chrono::milliseconds> delay, int count) {
    const Scale scale = stage.sized(Scale{100'000, 3000, 100, 1}, Scale{300, 30, 10, 20});
    std::optional<Terminal> shared;
    const auto connect_holdfast = [&](const std::string& url) {
        return shared ? *shared : shared.emplace(holdfast_terminal(url, scale));
    };
    std::optional<testing::Relay> relay;
    std::array<Entrant, 4> entrants{{{"holdfast", connect_holdfast, stage.database("")},
                                     {"libpqxx", libpqxx_terminal, stage.database("")},
                                     {"libpqxx_arrays", libpqxx_arrays_terminal, stage.database("")},
                                     {"procedures", procedures_terminal, stage.database("")}}};
    on_threads(std::ssize(entrants),
               [&](int index) { populate(entrants.at(static_cast<std::size_t>(index)).database, scale); });
    entrants.front().database.run("CHECKPOINT");
    if (delay) {
        relay.emplace(entrants.front().database.url());
    }
    std::vector<Contender> contenders;
    for (Entrant& entrant : entrants) {
        while (entrant.clients.size() < terminals) {
            entrant.clients.push_back(entrant.connect(relay ? relay->url() + "&dbname=" + entrant.database.name()
                                                            : stage.loopback(entrant.database)));
        }
        contenders.emplace_back([&](int turn) { return entrant.take_turn(scale, turn, stage.sized(count, 8)); });
    }
    if (delay) {
        relay->set_delay(*delay);
    }
    const std::vector<Samples> rates = interleave(contenders, stage.sized(Turns{8, 1, 2}, Turns{1}));

    const std::string digest = digest_of(entrants.front().database);
    Figures figures;
    for (std::size_t index = 0; index < entrants.size(); ++index) {
        Entrant& entrant = entrants.at(index);
        require_consistency(entrant.database, scale, entrant.name);
        require(entrant.tallies == entrants.front().tallies && digest_of(entrant.database) == digest,
                entrant.name + " shows and stores the same as holdfast");
        figures.add(entrant.name + "_per_s", rates[index], 1);
    }
    require(std::ranges::any_of(entrants.front().tallies, [](const Tally& tally) { return tally.rollbacks > 0; }),
            "some orders are rolled back");
    figures.add("speedup_over_libpqxx", figures["holdfast_per_s"] / figures["libpqxx_per_s"]);
    return figures;
}

}  // namespace
}  // namespace tpcc

Figures tpcc_on_loopback(const Stage& stage) {
    return tpcc::run_contest(stage, std::nullopt, 150);
}

Figures tpcc_over_slow_link(const Stage& stage) {
    return tpcc::run_contest(stage, std::chrono::milliseconds{1}, 80);
}

}  // namespace holdfast::bench
