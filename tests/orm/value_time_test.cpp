#include "value_support.hpp"

using namespace holdfast;
using namespace holdfast::testing;
using namespace std::chrono_literals;
namespace chrono = std::chrono;

namespace {

constexpr Date fourth_of_march{2024y / chrono::March / 4};
constexpr Timestamp late_that_evening = fourth_of_march + 23h + 30min + 123456us;

static_assert(!detail::Scalar<chrono::months> && !detail::Scalar<chrono::years>);
static_assert(!detail::Scalar<chrono::duration<double>> && !detail::Scalar<chrono::steady_clock::time_point>);

}  // namespace

TEST_CASE("dates and instants do not depend on the database's DateStyle or TimeZone") {
    for (const char* style : {"SQL, DMY", "German"}) {
        HostileDatabase db{"CREATE TABLE events (day date, at timestamptz, utc timestamp)", style};
        db.run("INSERT INTO events VALUES ($1, $2, $3)", fourth_of_march, late_that_evening, late_that_evening);
        CHECK(db.read<int>("extract(month FROM day) FROM events") == 3);
        CHECK(db.read<std::string>("at FROM events") == "2024-03-05 05:00:00.123456+05:30");
        CHECK(db.read<Date>("day FROM events") == fourth_of_march);
        CHECK(db.read<Timestamp>("at FROM events") == late_that_evening);
        CHECK(db.read<Timestamp>("utc FROM events") == late_that_evening);
    }
}

TEST_CASE("dates and timestamps reach to the ends of the calendar") {
    HostileDatabase db;
    for (const std::string date : {"infinity", "-infinity", "0044-03-15 BC", "0001-02-29 BC", "0001-01-01",
                                   "12000-02-29", "4714-11-24 BC", "5874897-12-31"}) {
        CHECK(to_value(db.read<Date>("date '" + date + "'")) == date);
    }
    for (const std::string instant :
         {"infinity", "-infinity", "0044-03-15 12:00:00+00 BC", "1800-01-01 00:00:00.5+00", "12000-02-29 00:00:00+00",
          "4714-11-24 00:00:00+00 BC", "294247-01-10 04:00:54.775806+00"}) {
        for (const char* zone : {"Asia/Kolkata", "America/St_Johns", "Pacific/Kiritimati"}) {
            CHECK(to_value(db.run_in_zone(zone, sql("SELECT $1::timestamptz", instant)).get<Timestamp>()) == instant);
        }
    }
    CHECK(db.read<Date>("date '0044-03-15 BC'") == Date{-43y / 3 / 15});
    CHECK(db.read<Date>("date 'infinity'") == Date::max());
    CHECK(db.read<LocalTimestamp>("timestamp '-infinity'") == LocalTimestamp::min());
}

TEST_CASE("a moment beyond either side's range is an error, never infinity") {
    check_unreadable<Timestamp>(
        {"294247-01-10 04:00:54.775807+00", "294247-01-10 04:00:55+00", "294276-12-31 23:59:59+00"},
        "range of the C++ type");
    check_unreadable<Timestamp>({"4714-11-23 23:59:59+00 BC"}, "4714 BC");
    check_unreadable<Date>({"5874898-01-01", "4714-11-23 BC"}, "4714 BC");
    CHECK_CONTAINS(store_error(Date::max() - chrono::days{1}), "4714 BC");
    CHECK_CONTAINS(store_error(from_value<Date>("4714-11-24 BC") - chrono::days{1}), "4714 BC");
    CHECK_CONTAINS(store_error(Timestamp::min() + 1us), "4714 BC");
}

TEST_CASE("dates and times are read as forms send them") {
    CHECK(from_value<Date>(" 2024-3-4\r\n") == fourth_of_march);
    CHECK(from_value<Date>("2024-03-04 00:00:00") == fourth_of_march);
    CHECK(from_value<Timestamp>("2024-03-04") == fourth_of_march);
    for (const char* text : {"2024-03-04T23:30:00.123456Z", " 2024-03-04t23:30:00.123456000z ",
                             "2024-03-05 05:00:00.123456 +0530", "2024-03-04 20:00:00.123456-03:30"}) {
        CHECK(from_value<Timestamp>(text) == late_that_evening);
    }
    CHECK(reprinted<LocalTimestamp>("2024-03-04T23:30") == "2024-03-04 23:30:00");
    CHECK(reprinted<TimeOfDay>(" 9:05 ") == "09:05:00");
    CHECK(reprinted<TimeOfDay>("24:00:00") == "24:00:00");
}

TEST_CASE("an ambiguous, impossible or lossy date or time is refused") {
    check_unreadable<Date>(
        {"", "04/03/2024", "04-03-24", "0000-01-01", "2024-03", "2024-03-041:00", "2024-03-04x", "12345678-01-01"},
        "year first");
    check_unreadable<Date>({"2023-02-29", "1900-02-29", "2024-13-01", "2024-04-31", "2024-01-00"}, "no such day");
    check_unreadable<Date>({"2024-03-04 00:00:01", "2024-03-04 00:00:00+01"}, "would lose");
    check_unreadable<LocalTimestamp>({"2024-03-04 23:30:00+00"}, "would lose");
    check_unreadable<Timestamp>({"2024-03-04 23:30:00.1234567"}, "whole microseconds");
    check_unreadable<Timestamp>({"2024-03-04 23:30+24", "2024-03-04 23:30+01:60"}, "offset");
    check_unreadable<Timestamp>({"2024-03-04T", "2024-03-04 23:30 IST", "2024-03-04 23:30:00."}, "write it as");
    check_unreadable<TimeOfDay>({"24:00:01", "12:60", "12:00:60"}, "no such time");
    check_unreadable<TimeOfDay>({"12:00:00+02", "12", "1:00 pm"}, "write it as");
    CHECK_CONTAINS(store_error(TimeOfDay{-1us}), "between 00:00 and 24:00");
    CHECK_CONTAINS(store_error(TimeOfDay{24h + 1us}), "between 00:00 and 24:00");
}

TEST_CASE("year_month_day is a date within its own range") {
    CHECK(from_value<chrono::year_month_day>("2024-03-04") == 2024y / 3 / 4);
    CHECK(reprinted<chrono::year_month_day>("32767-12-31") == "32767-12-31");
    check_unreadable<chrono::year_month_day>({"32768-01-01", "infinity", "-infinity"}, "holdfast::Date");
    CHECK_CONTAINS(store_error(2023y / 2 / 29), "no such day");
}

TEST_CASE("a time point of another precision is exact or refused") {
    using Nanos = chrono::sys_time<chrono::nanoseconds>;
    CHECK(to_value(Nanos{late_that_evening}) == "2024-03-04 23:30:00.123456+00");
    CHECK(from_value<Nanos>("2024-03-04 23:30:00.123456+00") == late_that_evening);
    CHECK(reprinted<chrono::local_seconds>("1969-12-31 23:59:59") == "1969-12-31 23:59:59");
    CHECK(from_value<chrono::sys_seconds>("infinity") == chrono::sys_seconds::max());
    CHECK(to_value(Nanos::min()) == "-infinity");
    CHECK_CONTAINS(store_error(late_that_evening + 1ns), "floor<std::chrono::microseconds>");
    CHECK_CONTAINS(store_error(chrono::sys_seconds::max() - 1s), "does not fit");
    check_unreadable<chrono::sys_seconds>({"2024-03-04 23:30:00.5"}, "more precise");
    check_unreadable<Nanos>({"2263-01-01", "1677-01-01"}, "range of the C++ type");
    check_unreadable<chrono::sys_time<chrono::duration<std::int32_t>>>({"2038-01-19 03:14:07"},
                                                                       "range of the C++ type");
}

TEST_CASE("an interval keeps its months, days and time apart") {
    HostileDatabase db;
    const Interval mixed{chrono::months{-14}, chrono::days{3}, -(100h + 500ms)};
    CHECK(db.read<Interval>("make_interval(months => -14, days => 3, hours => -100, secs => -0.5)") == mixed);
    CHECK(db.echo(mixed, "interval") == mixed);
    CHECK(reprinted<Interval>(" p2w ") == "P14D");
    CHECK(reprinted<Interval>("PT-2562047788H-54.775808S") == "PT-2562047788H-54.775808S");
    check_unreadable<Interval>({"", "P", "PT", "P1", "P1DT", "P1D1Y", "P1D1D", "P1.5D", "P1H", "1 day"}, "ISO 8601");
    check_unreadable<Interval>({"P2147483648D", "P178956971Y"}, "32 bits");
    check_unreadable<Interval>({"PT2562047789H", "PT2562047788H1M", "P99999999999999999999D"}, "range");
    CHECK_CONTAINS(store_error(Interval{.days = chrono::days::max()}), "32 bits");
}

TEST_CASE("a duration is an interval of fixed length") {
    HostileDatabase db;
    CHECK(db.echo(-90min, "interval") == -90min);
    CHECK(db.read<chrono::hours>("make_interval(days => 2, hours => -1)") == 47h);
    CHECK(to_value(chrono::days{2}) == "PT48H");
    CHECK(from_value<chrono::nanoseconds>("PT0.000001S") == 1000ns);
    check_unreadable<chrono::seconds>({"P1M", "P1Y"}, "no fixed length");
    check_unreadable<chrono::seconds>({"PT0.5S"}, "more precise");
    check_unreadable<chrono::duration<std::int16_t>>({"PT10H", "PT-10H", "P2147483647D"}, "range of the C++ type");
    CHECK_CONTAINS(store_error(1ns), "whole microseconds");
    CHECK_CONTAINS(store_error(chrono::hours::max()), "does not fit");
}
