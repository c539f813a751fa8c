#include "report.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string_view>

namespace holdfast::bench {
namespace {

struct Target {
    enum class Bound { at_least, at_most };

    std::string_view part;
    std::string_view figure;
    Bound bound;
    double limit;
};

constexpr std::array targets{
    Target{"edit_loopback", "speedup_over_libpqxx", Target::Bound::at_least, 1.3},
    Target{"edit_loopback", "ratio_to_floor", Target::Bound::at_most, 1.4},
    Target{"edit_1ms", "speedup_over_libpqxx", Target::Bound::at_least, 4},
    Target{"edit_1ms", "round_trips", Target::Bound::at_most, 2},
    Target{"edit_features", "tenant_ratio", Target::Bound::at_most, 1.1},
    Target{"edit_features", "history_ratio", Target::Bound::at_most, 1.25},
    Target{"outbox", "ratio_to_commits", Target::Bound::at_least, 20},
    Target{"read_100k", "ratio_to_libpqxx", Target::Bound::at_most, 0.8},
    Target{"list_page", "ratio_to_libpqxx", Target::Bound::at_most, 1.1},
    Target{"stream_1m", "peak_mb", Target::Bound::at_most, 50},
    Target{"insert_10k", "ratio_to_unnest", Target::Bound::at_most, 1.3},
    Target{"growth_10x", "time_ratio", Target::Bound::at_most, 12},
    Target{"growth_10x", "memory_ratio", Target::Bound::at_most, 12},
    Target{"hand_off", "ratio_to_retry", Target::Bound::at_least, 0.5},
    Target{"scoped_queries", "ratio_to_serializable", Target::Bound::at_least, 0.8},
    Target{"tpcc_loopback", "speedup_over_libpqxx", Target::Bound::at_least, 1.5},
    Target{"tpcc_1ms", "speedup_over_libpqxx", Target::Bound::at_least, 5},
    Target{"compile_gcc", "time_s", Target::Bound::at_most, 30},
    Target{"compile_gcc", "peak_mb", Target::Bound::at_most, 1500},
};

std::string rounded(double value) {
    return fmt::format("{:.{}f}", value, value >= 100 || value == std::floor(value) ? 0 : value >= 20 ? 1 : 2);
}

std::string verdict(const std::string& part, const std::string& figure, double value) {
    for (const Target& target : targets) {
        if (target.part == part && target.figure == figure) {
            const bool at_least = target.bound == Target::Bound::at_least;
            const bool met = at_least ? value >= target.limit : value <= target.limit;
            return fmt::format("  target at {} {}: {}", at_least ? "least" : "most", target.limit,
                               met ? "met" : "MISSED");
        }
    }
    return "";
}

}  // namespace

void Figures::add(const std::string& name, const Samples& seconds, double units_per_second) {
    add(name, quantile(seconds, 0.5) * units_per_second);
    add(name + "_q1", quantile(seconds, 0.25) * units_per_second);
    add(name + "_q3", quantile(seconds, 0.75) * units_per_second);
}

double Figures::operator[](const std::string& name) const {
    const auto found = std::find_if(values_.begin(), values_.end(), [&](const auto& one) { return one.first == name; });
    if (found == values_.end()) {
        throw std::out_of_range{"There is no figure " + name};
    }
    return found->second;
}

std::string as_json(const Report& report) {
    auto parts = nlohmann::ordered_json::object();
    for (const auto& [part, figures] : report) {
        for (const auto& [name, value] : figures.values()) {
            // The digits that the text shows. A figure that is not finite has no number in JSON.
            parts[part][name] = std::isfinite(value) ? nlohmann::ordered_json::parse(rounded(value)) : nullptr;
        }
    }
    return parts.dump(2) + '\n';
}

std::string as_text(const Report& report) {
    std::string text;
    for (const auto& [part, figures] : report) {
        text += part;
        for (const auto& [name, value] : figures.values()) {
            text += name.ends_with("_q1")   ? "  middle half " + rounded(value)
                    : name.ends_with("_q3") ? " to " + rounded(value)
                                            : fmt::format("\n  {:<24}{:>9}", name, rounded(value));
            text += verdict(part, name, value);
        }
        text += '\n';
    }
    return text;
}

}  // namespace holdfast::bench
