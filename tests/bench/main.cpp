#include "parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <set>
#include <span>
#include <string_view>

namespace holdfast::bench {
namespace {

struct Part {
    std::string_view name;
    Figures (*run)(const Stage&);
};

constexpr std::array all_parts{
    Part{"edit_loopback", edit_on_loopback},
    Part{"edit_unix_socket", edit_on_unix_socket},
    Part{"edit_synchronous", edit_with_synchronous_commit},
    Part{"edit_1ms", edit_over_slow_link},
    Part{"stream_1m", stream_rows},
    Part{"read_100k", read_rows},
    Part{"insert_10k", insert_rows},
    Part{"insert_10k_foreign_key", insert_referring_rows},
    Part{"suspend_resume", suspend_and_resume},
    Part{"growth_10x", grow_tenfold},
    Part{"lock_100k", lock_among_many},
    Part{"hot_product", sell_hot_product},
    Part{"clerks", serve_clerks},
    Part{"compile_gcc", compile_with_gcc},
    Part{"compile_clang", compile_with_clang},
};

struct Request {
    bool json = false;
    bool smoke = false;
    std::string chart{};
    std::set<std::string_view> parts{};
};

std::optional<Request> read_request(std::span<char*> arguments) {
    Request request;
    for (std::size_t index = 1; index < arguments.size(); ++index) {
        const std::string_view word = arguments[index];
        if (word == "--json") {
            request.json = true;
        } else if (word == "--smoke") {
            request.smoke = true;
        } else if (word == "--chart" && index + 1 < arguments.size()) {
            request.chart = arguments[++index];
        } else if (std::any_of(all_parts.begin(), all_parts.end(), [&](const Part& one) { return one.name == word; })) {
            request.parts.insert(word);
        } else {
            return std::nullopt;
        }
    }
    return request;
}

void print_usage() {
    fmt::print(stderr,
               "Usage: ./run bench [--json] [--chart FILE] [--smoke] [PART...]\n"
               "  --json        print the figures as JSON\n"
               "  --chart FILE  also draw them as SVG\n"
               "  --smoke       tiny sizes: checks the results, and the figures mean nothing\n"
               "The parts, all of which run unless some are named:\n");
    for (const Part& part : all_parts) {
        fmt::print(stderr, "  {}\n", part.name);
    }
}

void run_parts(const Request& request) {
    const Stage stage{request.smoke};
    Report report;
    for (const Part& part : all_parts) {
        if (request.parts.empty() || request.parts.contains(part.name)) {
            fmt::print(stderr, "Measuring {}\n", part.name);
            report.emplace_back(part.name, part.run(stage));
        }
    }
    fmt::print("{}", request.json ? as_json(report) : as_text(report));
    if (!request.chart.empty()) {
        require(static_cast<bool>(std::ofstream{request.chart} << as_chart(report) << std::flush),
                request.chart + " can be written");
    }
}

}  // namespace
}  // namespace holdfast::bench

int main(int count, char** words) {
    using namespace holdfast::bench;
    const std::optional<Request> request = read_request({words, static_cast<std::size_t>(count)});
    if (!request) {
        print_usage();
        return 2;
    }
    try {
        run_parts(*request);
    } catch (const std::exception& error) {
        fmt::print(stderr, "The benchmark failed. {}\n", error.what());
        return 1;
    }
}
