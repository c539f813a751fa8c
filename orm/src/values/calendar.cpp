#include "forms.hpp"
#include "microseconds.hpp"

#include <optional>

namespace holdfast::detail {

namespace forms {
namespace {

namespace chrono = std::chrono;

constexpr std::string_view a_date = "a date";
constexpr std::string_view a_time = "a time of day";
constexpr std::string_view a_timestamp = "a timestamp";

// std::chrono::year ends at 32767. The calendar repeats every 400 years, so whole cycles are counted apart.
constexpr int years_per_cycle = 400;
constexpr chrono::days days_per_cycle{146'097};

/// A day of the Gregorian calendar. Year 0 is 1 BC.
struct CalendarDay {
    int year = 0;
    unsigned month = 0;
    unsigned day = 0;
};

constexpr std::optional<Date> to_date(const CalendarDay& day) {
    const chrono::year_month_day in_cycle{chrono::year{day.year % years_per_cycle}, chrono::month{day.month},
                                          chrono::day{day.day}};
    return in_cycle.ok() ? std::optional{Date{in_cycle} + day.year / years_per_cycle * days_per_cycle} : std::nullopt;
}

CalendarDay to_calendar(Date date) {
    const auto cycles = static_cast<int>(date.time_since_epoch() / days_per_cycle);
    const chrono::year_month_day in_cycle{date - cycles * days_per_cycle};
    return {int{in_cycle.year()} + cycles * years_per_cycle, unsigned{in_cycle.month()}, unsigned{in_cycle.day()}};
}

constexpr Date first_date = *to_date({-4713, 11, 24});
constexpr Date last_date = *to_date({5'874'897, 12, 31});
constexpr std::string_view date_limits = "PostgreSQL's calendar runs from 24 November 4714 BC to the year 5874897";

/// A date or timestamp as it was written.
struct Moment {
    Date date{};
    std::int64_t time = 0;      ///< Microseconds since midnight.
    std::optional<int> offset;  ///< Seconds east of UTC.
};

std::int64_t read_clock(Scanner& scanner) {
    const int hours = scanner.number(1, 2);
    scanner.require(scanner.take(':'));
    const int minutes = scanner.number(2, 2);
    std::int64_t rest = 0;
    if (scanner.take(':')) {
        rest = scanner.number(2, 2) * microseconds_per_second;
        rest += read_fraction(scanner);
    }
    const std::int64_t time = hours * microseconds_per_hour + minutes * microseconds_per_minute + rest;
    if (minutes >= 60 || rest >= microseconds_per_minute || time > microseconds_per_day) {
        scanner.fail("the clock has no such time");
    }
    return time;
}

std::optional<int> read_offset(Scanner& scanner) {
    if (scanner.take('z')) {
        return 0;
    }
    if (scanner.peek() != '+' && scanner.peek() != '-') {
        return std::nullopt;
    }
    const int sign = scanner.negative() ? -1 : 1;
    const int hours = scanner.number(2, 2);
    const int minutes = scanner.take(':') || is_digit(scanner.peek()) ? scanner.number(2, 2) : 0;
    const int seconds = scanner.take(':') ? scanner.number(2, 2) : 0;
    if (hours >= 24 || minutes >= 60 || seconds >= 60) {
        scanner.fail("no time zone has that offset");
    }
    return sign * ((hours * 60 + minutes) * 60 + seconds);
}

/// Reads a date, then perhaps a time, its offset and `BC`.
Moment read_moment(Scanner& scanner) {
    CalendarDay day;
    day.year = scanner.number(4, 7);  // with fewer digits, it might be a day or a month
    scanner.require(day.year != 0 && scanner.take('-'));
    day.month = static_cast<unsigned>(scanner.number(1, 2));
    scanner.require(scanner.take('-'));
    day.day = static_cast<unsigned>(scanner.number(1, 2));
    scanner.require(!is_digit(scanner.peek()));
    scanner.skip_spaces();

    Moment moment;
    if (scanner.take('t') || is_digit(scanner.peek())) {
        moment.time = read_clock(scanner);
        scanner.skip_spaces();
        moment.offset = read_offset(scanner);
        scanner.skip_spaces();
    }
    if (scanner.take_last("bc")) {
        day.year = 1 - day.year;
    }
    scanner.require(scanner.done());
    const std::optional<Date> date = to_date(day);
    if (!date) {
        scanner.fail("the calendar has no such day");
    }
    moment.date = *date;
    return moment;
}

template <class Point>
std::optional<Point> read_infinity(Scanner& scanner) {
    if (scanner.take_last("infinity") || scanner.take_last("+infinity")) {
        return Point::max();
    }
    return scanner.take_last("-infinity") ? std::optional{Point::min()} : std::nullopt;
}

template <class Point>
bool is_infinite(Point point) {
    return point == Point::min() || point == Point::max();
}

template <class Point>
std::string print_infinity(Point point) {
    return point == Point::min() ? "-infinity" : "infinity";
}

void append_clock(std::string& text, std::int64_t time) {
    append_padded(text, time / microseconds_per_hour, 2);
    append_padded(text += ':', time / microseconds_per_minute % 60, 2);
    append_padded(text += ':', time / microseconds_per_second % 60, 2);
    append_fraction(text, time % microseconds_per_second);
}

std::string print_moment(Date date, std::optional<std::int64_t> time, std::string_view offset) {
    if (date < first_date || date > last_date) {
        cannot_store(time ? a_timestamp : a_date, date_limits);
    }
    const CalendarDay day = to_calendar(date);
    std::string text;
    append_padded(text, day.year > 0 ? day.year : 1 - day.year, 4);
    append_padded(text += '-', day.month, 2);
    append_padded(text += '-', day.day, 2);
    if (time) {
        append_clock(text += ' ', *time);
    }
    text.append(offset).append(day.year > 0 ? "" : " BC");
    return text;
}

// A local timestamp is handled as the UTC one with the same digits.
std::string print_timestamp(Timestamp value, Family family) {
    if (is_infinite(value)) {
        return print_infinity(value);
    }
    // std::chrono::floor would overflow next to min().
    const std::int64_t count = value.time_since_epoch().count();
    const std::int64_t rest = count % microseconds_per_day;
    const Date date{chrono::days{count / microseconds_per_day - (rest < 0 ? 1 : 0)}};
    return print_moment(date, rest < 0 ? rest + microseconds_per_day : rest, family == Family::timestamp ? "+00" : "");
}

Timestamp parse_timestamp(std::string_view text, Family family) {
    Scanner scanner{text, a_timestamp, "write it as 2024-03-04 23:30:00"};
    if (const auto infinity = read_infinity<Timestamp>(scanner)) {
        return *infinity;
    }
    const Moment moment = read_moment(scanner);
    if (moment.offset && family == Family::local_timestamp) {
        scanner.fail("it has a time zone, which a local time would lose. Use holdfast::Timestamp");
    }
    const chrono::seconds midnight = moment.date.time_since_epoch() - chrono::seconds{moment.offset.value_or(0)};
    std::int64_t count = moment.time;
    add_units(count, midnight.count(), microseconds_per_second, scanner);
    const Timestamp value{chrono::microseconds{count}};
    if (is_infinite(value)) {
        scanner.fail(beyond_cpp_range);
    }
    if (value < first_date) {
        scanner.fail(date_limits);
    }
    return value;
}

}  // namespace

std::string print(Date value) {
    return is_infinite(value) ? print_infinity(value) : print_moment(value, std::nullopt, "");
}

void parse(std::string_view text, Date& value) {
    Scanner scanner{text, a_date, "write it as 2024-03-04, year first"};
    if (const auto infinity = read_infinity<Date>(scanner)) {
        value = *infinity;
        return;
    }
    const Moment moment = read_moment(scanner);
    if (moment.time != 0 || moment.offset) {
        scanner.fail("it has a time or a time zone, which a date would lose. Use holdfast::Timestamp");
    }
    if (moment.date < first_date || moment.date > last_date) {
        scanner.fail(date_limits);
    }
    value = moment.date;
}

std::string print(chrono::year_month_day value) {
    if (!value.ok()) {
        cannot_store(a_date, "the calendar has no such day");
    }
    return print(Date{value});
}

void parse(std::string_view text, chrono::year_month_day& value) {
    Date date;
    parse(text, date);
    if (date < first_date || date > Date{chrono::year::max() / 12 / 31}) {
        cannot_read(a_date, "std::chrono::year_month_day has no infinity and ends in 32767. Use holdfast::Date");
    }
    value = date;
}

std::string print(const TimeOfDay& value) {
    const std::int64_t time = value.to_duration().count();
    if (time < 0 || time > microseconds_per_day) {
        cannot_store(a_time, "it is not between 00:00 and 24:00. Use a std::chrono duration for a length of time");
    }
    std::string text;
    append_clock(text, time);
    return text;
}

void parse(std::string_view text, TimeOfDay& value) {
    Scanner scanner{text, a_time, "write it as 23:30 or 23:30:00, with no time zone"};
    value = TimeOfDay{chrono::microseconds{read_clock(scanner)}};
    scanner.require(scanner.done());
}

std::string print(Timestamp value) {
    return print_timestamp(value, Family::timestamp);
}

void parse(std::string_view text, Timestamp& value) {
    value = parse_timestamp(text, Family::timestamp);
}

std::string print(LocalTimestamp value) {
    return print_timestamp(Timestamp{value.time_since_epoch()}, Family::local_timestamp);
}

void parse(std::string_view text, LocalTimestamp& value) {
    value = LocalTimestamp{parse_timestamp(text, Family::local_timestamp).time_since_epoch()};
}

}  // namespace forms

std::string encode_time_point(std::int64_t count, const Ticks& ticks, Family family) {
    if (count == ticks.lowest || count == ticks.highest) {
        return forms::print_infinity(count == ticks.lowest ? Timestamp::min() : Timestamp::max());
    }
    return forms::print_timestamp(Timestamp{forms::to_microseconds(count, ticks, forms::a_timestamp)}, family);
}

std::int64_t decode_time_point(std::string_view text, const Ticks& ticks, Family family) {
    const Timestamp value = forms::parse_timestamp(text, family);
    if (forms::is_infinite(value)) {
        return value == Timestamp::min() ? ticks.lowest : ticks.highest;
    }
    const Ticks finite{ticks.numerator, ticks.denominator, ticks.lowest + 1, ticks.highest - 1};
    return forms::to_ticks(value.time_since_epoch(), finite, forms::a_timestamp);
}

}  // namespace holdfast::detail
