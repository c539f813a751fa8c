#include "forms.hpp"
#include "microseconds.hpp"

#include <array>
#include <charconv>
#include <cstdlib>
#include <span>
#include <utility>

namespace holdfast::detail {

namespace forms {
namespace {

constexpr std::string_view an_interval = "an interval";
constexpr std::string_view interval_form = "write it in ISO 8601's form, such as P1Y2M3DT4H5M6.5S";

struct IntervalTotals {
    std::int64_t months = 0;
    std::int64_t days = 0;
    std::int64_t microseconds = 0;
};

/// One letter of ISO 8601's form, and what a count of it adds to.
struct IntervalUnit {
    char letter;
    std::int64_t IntervalTotals::*total;
    std::int64_t size;
};

constexpr std::array<IntervalUnit, 4> calendar_units{{{'y', &IntervalTotals::months, 12},
                                                      {'m', &IntervalTotals::months, 1},
                                                      {'w', &IntervalTotals::days, 7},
                                                      {'d', &IntervalTotals::days, 1}}};
constexpr std::array<IntervalUnit, 3> clock_units{{{'h', &IntervalTotals::microseconds, microseconds_per_hour},
                                                   {'m', &IntervalTotals::microseconds, microseconds_per_minute},
                                                   {'s', &IntervalTotals::microseconds, microseconds_per_second}}};

/// Passes one or more counts, whose letters must follow the order of `units`.
void read_counts(Scanner& scanner, std::span<const IntervalUnit> units, IntervalTotals& totals) {
    do {
        const std::int64_t sign = scanner.negative() ? -1 : 1;
        const std::string_view digits = scanner.digits();
        scanner.require(!digits.empty());
        std::int64_t count = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), count).ec != std::errc{}) {
            scanner.fail(beyond_cpp_range);
        }
        const std::int64_t fraction = read_fraction(scanner);
        while (!units.empty() && !scanner.take(units.front().letter)) {
            units = units.subspan(1);
        }
        scanner.require(!units.empty() && (fraction == 0 || units.front().letter == 's'));
        add_units(totals.*units.front().total, sign * count, units.front().size, scanner);
        add_units(totals.microseconds, sign, fraction, scanner);
        units = units.subspan(1);
    } while (!scanner.done() && lower_case(scanner.peek()) != 't');
}

IntervalTotals read_interval(Scanner& scanner) {
    IntervalTotals totals;
    scanner.require(scanner.take('p'));
    if (lower_case(scanner.peek()) != 't') {
        read_counts(scanner, calendar_units, totals);
    }
    if (scanner.take('t')) {
        read_counts(scanner, clock_units, totals);
    }
    scanner.require(scanner.done());
    return totals;
}

constexpr std::string_view interval_limits = "PostgreSQL holds its months and its days in 32 bits each";

bool within_interval_limits(std::int64_t months, std::int64_t days) {
    return std::in_range<std::int32_t>(months) && std::in_range<std::int32_t>(days);
}

void append_count(std::string& text, std::int64_t count, char letter) {
    if (count != 0) {
        text.append(std::to_string(count)) += letter;
    }
}

}  // namespace

std::string print(const Interval& value) {
    if (!within_interval_limits(value.months.count(), value.days.count())) {
        cannot_store(an_interval, interval_limits);
    }
    if (value == Interval{}) {
        return "PT0S";
    }
    std::string text = "P";
    append_count(text, value.months.count() / 12, 'Y');
    append_count(text, value.months.count() % 12, 'M');
    append_count(text, value.days.count(), 'D');
    const std::int64_t time = value.time.count();
    if (time != 0) {
        text += 'T';
    }
    append_count(text, time / microseconds_per_hour, 'H');
    append_count(text, time % microseconds_per_hour / microseconds_per_minute, 'M');
    if (const std::int64_t rest = std::abs(time % microseconds_per_minute); rest != 0) {
        text.append(time < 0 ? "-" : "").append(std::to_string(rest / microseconds_per_second));
        append_fraction(text, rest % microseconds_per_second);
        text += 'S';
    }
    return text;
}

void parse(std::string_view text, Interval& value) {
    Scanner scanner{text, an_interval, interval_form};
    const IntervalTotals totals = read_interval(scanner);
    if (!within_interval_limits(totals.months, totals.days)) {
        scanner.fail(interval_limits);
    }
    value = {std::chrono::months{totals.months}, std::chrono::days{totals.days},
             std::chrono::microseconds{totals.microseconds}};
}

}  // namespace forms

std::string encode_duration(std::int64_t count, const Ticks& ticks) {
    return forms::print(Interval{.time = forms::to_microseconds(count, ticks, "a duration")});
}

std::int64_t decode_duration(std::string_view text, const Ticks& ticks) {
    forms::Scanner scanner{text, "a duration", forms::interval_form};
    forms::IntervalTotals totals = forms::read_interval(scanner);
    if (totals.months != 0) {
        scanner.fail("it counts months or years, which have no fixed length. Use holdfast::Interval");
    }
    forms::add_units(totals.microseconds, totals.days, forms::microseconds_per_day, scanner);
    return forms::to_ticks(std::chrono::microseconds{totals.microseconds}, ticks, "a duration");
}

}  // namespace holdfast::detail
