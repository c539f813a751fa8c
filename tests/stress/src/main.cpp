#include "clients.hpp"
#include "scenarios.hpp"

#include <fmt/core.h>
#include <getopt.h>

#include <charconv>
#include <map>
#include <random>
#include <stdexcept>

namespace stress {
namespace {

constexpr const char* usage = R"(Usage: ./run stress [OPTION...]
  --json           print the figures as JSON
  --seed N         seed of the work and the faults (default: a random one)
  --seconds N      length of the run (default: 48, and at least 10,000 commits)
  --scenario NAME  crashes (default), pgbouncer, migration or failover
)";

struct Invocation {
    Plan plan{.seed = std::random_device{}() % 1'000'000, .length = std::chrono::seconds{48}, .commits = 10'000};
    Report (*scenario)(const Plan&) = run_with_crashes;
    bool json = false;
    bool help = false;
};

std::optional<unsigned> number_in(std::string_view text) {
    unsigned number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

/// Throws `invalid_argument`.
Invocation parse_arguments(int count, char** arguments) {
    const std::map<std::string, Report (*)(const Plan&)> scenarios{{"crashes", run_with_crashes},
                                                                   {"pgbouncer", run_through_pgbouncer},
                                                                   {"migration", run_with_migrations},
                                                                   {"failover", run_with_failover}};
    const std::array<option, 6> options{{{"json", no_argument, nullptr, 'j'},
                                         {"help", no_argument, nullptr, 'h'},
                                         {"seed", required_argument, nullptr, 's'},
                                         {"seconds", required_argument, nullptr, 'l'},
                                         {"scenario", required_argument, nullptr, 'c'}}};
    Invocation invocation;
    for (int found = 0; (found = getopt_long(count, arguments, "", options.data(), nullptr)) != -1;) {
        const std::string value = optarg != nullptr ? optarg : "";
        const std::optional<unsigned> number = number_in(value);
        if (found == 'j' || found == 'h') {
            (found == 'j' ? invocation.json : invocation.help) = true;
        } else if (found == 's' && number) {
            invocation.plan.seed = *number;
        } else if (found == 'l' && number >= 1U && number <= 86'400U) {
            invocation.plan.length = std::chrono::seconds{*number};
            invocation.plan.commits = 0;
        } else if (found == 'c' && scenarios.contains(value)) {
            invocation.scenario = scenarios.at(value);
        } else {
            throw std::invalid_argument{found == '?' ? "" : fmt::format("Cannot use the value \"{}\".\n", value)};
        }
    }
    if (optind < count) {
        throw std::invalid_argument{fmt::format("Cannot use the argument \"{}\".\n", arguments[optind])};
    }
    return invocation;
}

int run_program(int count, char** arguments) {
    if (run_as_client({arguments, arguments + count})) {
        return 0;
    }
    const Invocation invocation = parse_arguments(count, arguments);
    if (invocation.help) {
        fmt::print("{}", usage);
        return 0;
    }
    const Report run = invocation.scenario(invocation.plan);
    return print_reports(run, run_control(invocation.plan), invocation.plan.seed, invocation.json) ? 0 : 1;
}

}  // namespace
}  // namespace stress

int main(int count, char** arguments) {
    try {
        return stress::run_program(count, arguments);
    } catch (const std::invalid_argument& error) {
        fmt::print(stderr, "{}{}", error.what(), stress::usage);
        return 2;
    } catch (const std::exception& error) {
        fmt::print(stderr, "The stress run broke off: {}\n", error.what());
        return 1;
    }
}
