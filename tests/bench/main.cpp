#include "parts.hpp"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <array>
#include <fstream>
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
    Part{"edit_features", edit_with_features},
    Part{"stream_1m", stream_rows},
    Part{"read_100k", read_rows},
    Part{"list_page", list_page},
    Part{"insert_10k", insert_rows},
    Part{"insert_10k_foreign_key", insert_referring_rows},
    Part{"suspend_resume", suspend_and_resume},
    Part{"growth_10x", grow_tenfold},
    Part{"lock_100k", lock_among_many},
    Part{"hot_product", sell_hot_product},
    Part{"hand_off", hand_off_lock},
    Part{"clerks", serve_clerks},
    Part{"scoped_queries", check_scoped_queries},
    Part{"tpcc_loopback", tpcc_on_loopback},
    Part{"tpcc_1ms", tpcc_over_slow_link},
    Part{"outbox", relay_messages},
    Part{"compile_gcc", compile_with_gcc},
    Part{"compile_clang", compile_with_clang},
};

struct Request {
    bool json = false;
    bool smoke = false;
    std::string chart{};
    std::vector<std::string> parts{};
};

void declare_options(CLI::App& app, Request& request) {
    std::vector<std::string> names;
    names.reserve(all_parts.size());
    for (const Part& part : all_parts) {
        names.emplace_back(part.name);
    }
    app.add_flag("--json", request.json, "Print the figures as JSON");
    app.add_option("--chart", request.chart, "Also draw them as SVG")->type_name("FILE");
    app.add_flag("--smoke", request.smoke, "Tiny sizes: checks the results, and the figures mean nothing");
    app.add_option("part", request.parts, "Run only these parts")->check(CLI::IsMember(names));
}

void run_parts(const Request& request) {
    const Stage stage{request.smoke};
    Report report;
    for (const Part& part : all_parts) {
        if (request.parts.empty() || std::count(request.parts.begin(), request.parts.end(), part.name) > 0) {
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
    Request request;
    CLI::App app{"Measures Holdfast beside hand-written SQL", "./run bench"};
    try {
        declare_options(app, request);
        app.parse(count, words);
        run_parts(request);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    } catch (const std::exception& error) {
        fmt::print(stderr, "The benchmark failed. {}\n", error.what());
        return 1;
    }
}
