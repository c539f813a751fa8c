#include "value_support.hpp"

#include <holdfast/testing/value_generators.hpp>

#include <array>

using namespace holdfast;
using namespace holdfast::testing;

namespace {

/// Decodes a text form and encodes it again.
using Reprint = Value (*)(ValueView);

template <class T>
Value reprint(ValueView text) {
    return to_value(from_value<T>(text));
}

/// The server prints `sent` unchanged in UTC, and what it prints in any other zone decodes to the same value.
void require_round_trip(HostileDatabase& db, const std::string& type, const Value& sent, Reprint reprint_text) {
    constexpr std::array zones{"Asia/Kolkata", "America/St_Johns", "Europe/Amsterdam", "Pacific/Kiritimati"};
    const Statement echo{"SELECT $1::" + type, {sent}};
    if (!type.starts_with("float")) {  // for a few floats, the server prints one digit more than is needed
        require_same(sent, db.run_in_zone("UTC", echo).cell(0, 0));
    }
    require_same(reprint_text(db.run_in_zone(zones.at(any_index(zones.size())), echo).cell(0, 0)), sent);
}

template <class T>
void check_round_trips(HostileDatabase& db, const std::string& type) {
    using Array = std::vector<std::optional<T>>;
    const auto survives = [&] {
        require_round_trip(db, type, to_value(any_value<T>()), reprint<T>);
        require_round_trip(db, type + "[]", to_value(any_value<Array>()), reprint<Array>);
    };
    CAPTURE(type);
    CHECK(counterexample(survives) == "");
}

}  // namespace

TEST_CASE("every type goes through the database unchanged, alone and in arrays") {
    HostileDatabase db;
    check_round_trips<bool>(db, "boolean");
    check_round_trips<std::int16_t>(db, "smallint");
    check_round_trips<std::int32_t>(db, "integer");
    check_round_trips<std::int64_t>(db, "bigint");
    check_round_trips<float>(db, "float4");
    check_round_trips<double>(db, "float8");
    check_round_trips<Decimal>(db, "numeric");
    check_round_trips<std::string>(db, "text");
    check_round_trips<Bytes>(db, "bytea");
    check_round_trips<Uuid>(db, "uuid");
    check_round_trips<Json>(db, "json");
    check_round_trips<Json>(db, "jsonb");
    check_round_trips<Date>(db, "date");
    check_round_trips<TimeOfDay>(db, "time");
    check_round_trips<Timestamp>(db, "timestamptz");
    check_round_trips<LocalTimestamp>(db, "timestamp");
    check_round_trips<Interval>(db, "interval");
}

TEST_CASE("the server counts the same days and microseconds as std::chrono") {
    HostileDatabase db;
    const auto agrees = [&] {
        const Date date =
            std::clamp(any_value<Date>(), from_value<Date>("4714-11-24 BC"), from_value<Date>("5874897-12-31"));
        require_same(db.run("SELECT $1::date - date '1970-01-01'", date).cell(0, 0),
                     to_value(date.time_since_epoch().count()));

        const std::int64_t count = any_between(-200'000'000'000'000'000, 9'000'000'000'000'000'000);
        const std::chrono::microseconds length{count / 2};
        const Result epochs =
            db.run("SELECT extract(epoch FROM $1::timestamptz) * 1000000, extract(epoch FROM $2::interval) * 1000000",
                   Timestamp{std::chrono::microseconds{count}}, length);
        require_same(to_value(epochs.get<std::int64_t>(0, 0)), to_value(count));
        require_same(to_value(epochs.get<std::int64_t>(0, 1)), to_value(length.count()));
    };
    CHECK(counterexample(agrees, 200) == "");
}

TEST_CASE("damaged text is either read or refused with a ValueError") {
    const std::array<std::pair<Reprint, std::string>, 9> samples{{
        {reprint<std::int64_t>, "-9223372036854775808.00"},
        {reprint<double>, "-2.2250738585072014e-308"},
        {reprint<Decimal>, "-012.50e+3"},
        {reprint<Bytes>, "\\x00ff"},
        {reprint<Uuid>, "{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}"},
        {reprint<Date>, "5874897-12-31"},
        {reprint<Timestamp>, "0044-03-15 12:00:00.5+05:53:28 BC"},
        {reprint<Interval>, "P1Y-2M3DT2562047788H-6.5S"},
        {reprint<std::vector<Value>>, R"({a,NULL,"b\"",""})"},
    }};
    int accepted = 0;
    int refused = 0;
    const auto holds = [&] {
        auto [reprint_text, text] = samples.at(any_index(samples.size()));
        const std::string pool = text + "9\xff" + '\0';
        const std::size_t position = any_index(text.size());
        const std::size_t removed = any_index(4);
        const std::size_t inserted = any_index(3);
        text.replace(position, removed, inserted, pool[any_index(pool.size())]);
        Value canonical;
        try {
            canonical = reprint_text(text);
        } catch (const ValueError&) {
            ++refused;
            return;
        }
        ++accepted;
        require_same(reprint_text(canonical), canonical);
    };
    CHECK(counterexample(holds, 3000) == "");
    CHECK(accepted > 100);
    CHECK(refused > 100);
}
