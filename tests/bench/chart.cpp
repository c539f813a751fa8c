#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::bench {
namespace {

struct Bar {
    std::string label;
    std::string figure;
};

struct Panel {
    std::string part;
    std::string title;
    std::vector<Bar> bars;
};

std::vector<Panel> panels() {
    const std::vector<Bar> editors{
        {"Holdfast", "holdfast_us"}, {"libpqxx", "libpqxx_us"}, {"libpq pipeline", "floor_us"}};
    return {{"edit_loopback", "Edit an order on loopback, µs", editors},
            {"edit_1ms", "Edit an order, with 1 ms added to each round trip, µs", editors},
            {"read_100k", "Read 100,000 rows, ms", {{"Holdfast", "holdfast_ms"}, {"libpqxx", "libpqxx_ms"}}},
            {"insert_10k", "Insert 10,000 rows, ms", {{"Holdfast", "holdfast_ms"}, {"unnest", "unnest_ms"}}},
            {"clerks",
             "1,000 clerks each edit an order over 8 connections, ms",
             {{"Holdfast", "holdfast_ms"}, {"long transactions", "long_transactions_ms"}}}};
}

/// Draws from `top` down, and moves it past the panel.
std::string draw(const Panel& panel, const Figures& figures, int& top) {
    constexpr double left = 140;
    constexpr double longest_bar = 420;
    double largest = 0;
    for (const Bar& bar : panel.bars) {
        largest = std::max(largest, figures[bar.figure + "_q3"]);
    }
    const auto x_of = [&](const std::string& figure) { return left + figures[figure] / largest * longest_bar; };
    std::string svg = fmt::format("<text x='12' y='{}' font-weight='bold'>{}</text>\n", top + 14, panel.title);
    top += 24;
    for (const Bar& bar : panel.bars) {
        svg += fmt::format("<text x='{}' y='{}' text-anchor='end'>{}</text>", left - 8, top + 13, bar.label);
        svg += fmt::format("<rect x='{}' y='{}' width='{:.1f}' height='17' fill='{}'/>", left, top,
                           x_of(bar.figure) - left, bar.label == "Holdfast" ? "#4c9be8" : "#c3c9d0");
        svg += fmt::format("<path d='M{:.1f} {}H{:.1f}' stroke='#222'/>", x_of(bar.figure + "_q1"), top + 8.5,
                           x_of(bar.figure + "_q3"));
        svg += fmt::format("<text x='{:.1f}' y='{}'>{:.0f}</text>\n", x_of(bar.figure + "_q3") + 6, top + 13,
                           figures[bar.figure]);
        top += 21;
    }
    top += 12;
    return svg;
}

}  // namespace

std::string as_chart(const Report& report) {
    std::string drawing;
    int top = 8;
    for (const Panel& panel : panels()) {
        for (const auto& [part, figures] : report) {
            drawing += part == panel.part ? draw(panel, figures, top) : "";
        }
    }
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='640' height='{}' font-family='sans-serif' font-size='13' "
        "fill='#222'>\n<rect width='100%' height='100%' fill='#fff'/>\n{}<text x='12' y='{}' fill='#555'>Shorter is "
        "faster. A bar is the median; its line spans the middle half of the samples.</text>\n</svg>\n",
        top + 24, drawing, top + 10);
}

}  // namespace holdfast::bench
