#pragma once

#include "measuring.hpp"

#include <string>
#include <utility>
#include <vector>

namespace holdfast::bench {

/// What one part of the benchmark found. A figure's name ends in its unit.
class Figures {
public:
    void add(const std::string& name, double value) { values_.emplace_back(name, value); }

    /// Adds the median as `name`, and the quartiles as `name_q1` and `name_q3`.
    void add(const std::string& name, const Samples& seconds, double units_per_second);

    /// Throws `std::out_of_range` if there is no such figure.
    double operator[](const std::string& name) const;

    const std::vector<std::pair<std::string, double>>& values() const noexcept { return values_; }

private:
    std::vector<std::pair<std::string, double>> values_;
};

/// By the part's name, in the order of running.
using Report = std::vector<std::pair<std::string, Figures>>;

std::string as_json(const Report& report);

/// The figures, and whether each target that they bear on is met.
std::string as_text(const Report& report);

/// An SVG bar chart of the parts in which Holdfast has a rival.
std::string as_chart(const Report& report);

}  // namespace holdfast::bench
