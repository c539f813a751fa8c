#include "value_support.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <set>

using namespace holdfast;
using namespace holdfast::testing;
using namespace std::string_literals;

namespace {

enum class Mood { glad, so_so, unlabelled };

struct Cents {
    std::int64_t count = 0;
    friend bool operator==(const Cents&, const Cents&) = default;
};

struct Point {
    int x = 0;
    int y = 0;
    friend bool operator==(const Point&, const Point&) = default;
};

}  // namespace

template <>
struct holdfast::Codec<Mood> {
    static constexpr Label<Mood> labels[] = {{Mood::glad, "Glad"}, {Mood::so_so, "so, so"}};
};

template <>
struct holdfast::Codec<Cents> {
    static Decimal store(Cents cents) { return Decimal{cents.count}.divide(100, 2); }
    static Cents load(const Decimal& amount) { return {(amount * 100).to_int64()}; }
};

template <>
struct holdfast::Codec<Point> {
    static std::vector<int> store(Point point) { return {point.x, point.y}; }
    static Point load(const std::vector<int>& pair) { return {pair.at(0), pair.at(1)}; }
};

TEST_CASE("an integer is read exactly or not at all") {
    CHECK(from_value<int>(" +42\r\n") == 42);
    CHECK(from_value<int>("-5.00") == -5);
    CHECK(from_value<std::int8_t>("-128") == -128);
    CHECK(reprinted<std::int64_t>("-9223372036854775808") == "-9223372036854775808");
    CHECK(reprinted<std::uint64_t>("18446744073709551615") == "18446744073709551615");
    check_unreadable<std::int16_t>({"32768", "-32769", "5.01", "", " ", "+", "+-1", "1 2", "1,000", "0x10", "NaN"},
                                   "from -32768 to 32767");
    check_unreadable<std::int64_t>({"9223372036854775808"}, "whole number");
    check_unreadable<unsigned>({"-1", "4294967296"}, "from 0 to 4294967295");
}

TEST_CASE("a boolean is read as people and the server write it") {
    for (const char* text : {"t", " TRUE ", "Yes", "on", "1"}) {
        CHECK(reprinted<bool>(text) == "t");
    }
    for (const char* text : {"f", "False\n", "no", "OFF", "0"}) {
        CHECK(reprinted<bool>(text) == "f");
    }
    check_unreadable<bool>({"", "2", "truth"}, "true or false");
}

TEST_CASE("a float refuses digits that it would lose") {
    CHECK(from_value<double>(" +1.5E3 ") == 1500);
    CHECK(from_value<float>("0.100000000000000000000") == 0.1F);
    CHECK(from_value<double>("0.10000000000000001") == 0.1);
    check_unreadable<float>({"16777217", "0.30000000000000004", "1e39", "1e-46", "1.23456e-44"}, "range or precision");
    check_unreadable<double>({"9007199254740993", "0.12345678901234567890123", "1e309", "1e-400"},
                             "range or precision");
    check_unreadable<double>({"", "1,5", "1.5x", "--1", "0x1p3"}, "write a number");
}

TEST_CASE("floats come back bit for bit whatever the database's defaults") {
    using Limits = std::numeric_limits<double>;
    HostileDatabase db;
    for (const double value : {0.1 + 0.2, Limits::min(), Limits::denorm_min(), Limits::max(), -0.0, 1e23,
                               Limits::infinity(), -Limits::infinity()}) {
        CHECK(std::bit_cast<std::uint64_t>(db.echo(value, "float8")) == std::bit_cast<std::uint64_t>(value));
    }
    CHECK(std::isnan(db.echo(Limits::quiet_NaN(), "float8")));
    CHECK(to_value(-Limits::quiet_NaN()) == "NaN");

    // The gap below a power of two is half the one above, which is where printers differ.
    std::vector<double> doubles;
    for (double power = Limits::denorm_min(); std::isfinite(power); power *= 2) {
        doubles.push_back(power);
    }
    CHECK(db.echo(doubles, "float8[]") == doubles);
    std::vector<float> floats;
    for (float power = std::numeric_limits<float>::denorm_min(); std::isfinite(power); power *= 2) {
        floats.push_back(power);
    }
    CHECK(db.echo(floats, "float4[]") == floats);

    const std::vector<double> notations{0, 1e-4, 9e-5, 1e14, 1e15, -123456.789};
    CHECK(to_value(notations) == db.run("SELECT $1::float8[]", notations).get<std::string>());
    const std::vector<float> short_notations{1e-4F, 9e-5F, 1e5F, 1e6F};
    CHECK(to_value(short_notations) == db.run("SELECT $1::float4[]", short_notations).get<std::string>());
}

TEST_CASE("text with a NUL is refused, never cut short, while bytes carry it") {
    HostileDatabase db{"CREATE TABLE notes (key text PRIMARY KEY, hits int); INSERT INTO notes VALUES ('ab', 0)"};
    const std::string text = "ab\0cd"s;
    CHECK_THROWS_AS(db.run("UPDATE notes SET hits = 1 WHERE key = $1", text), ValueError);
    CHECK(db.read<int>("hits FROM notes") == 0);
    CHECK_CONTAINS(store_error(text), "NUL");
    CHECK_CONTAINS(store_error(std::vector{text}), "NUL");
    CHECK_CONTAINS(store_error(Json{text}), "NUL");

    const Bytes bytes{std::byte{'a'}, std::byte{'b'}, std::byte{0}, std::byte{'c'}, std::byte{'d'}};
    CHECK(db.echo(bytes, "bytea") == bytes);
    CHECK(db.run("SELECT length($1::bytea)", bytes).get<int>() == 5);
    CHECK(db.echo(" é\r\n"s, "text") == " é\r\n");
    check_unreadable<Bytes>({"ab", "\\x1", "\\x123", "\\xzz", "\\001"}, "hexadecimal");
}

TEST_CASE("a UUID is read in any letter case and printed in lower case") {
    const std::string canonical = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    CHECK(reprinted<Uuid>(" A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11\n") == canonical);
    CHECK(reprinted<Uuid>("{" + canonical + "}") == canonical);
    CHECK(reprinted<Uuid>("a0eebc999c0b4ef8bb6d6bb9bd380a11") == canonical);
    check_unreadable<Uuid>(
        {"", canonical + "0", canonical.substr(1), "g" + canonical.substr(1), '\0' + canonical.substr(1)},
        "32 hexadecimal digits");
}

TEST_CASE("random UUIDs are distinct and of version 4") {
    std::set<Uuid> seen;
    for (int count = 0; count < 100; ++count) {
        CHECK(seen.insert(Uuid::random()).first->bytes[6] / 16 == 4);
    }
    CHECK(seen.size() == 100);
}

TEST_CASE("a forked child does not repeat its parent's UUIDs") {
    std::array<int, 2> channel{};
    REQUIRE(pipe(channel.data()) == 0);
    Uuid::random();  // any state that is kept exists from here on
    const pid_t child = fork();
    REQUIRE(child >= 0);
    const Uuid mine = Uuid::random();
    if (child == 0) {
        _exit(write(channel[1], mine.bytes.data(), mine.bytes.size()) > 0 ? 0 : 1);
    }
    close(channel[1]);
    Uuid theirs;
    CHECK(read(channel[0], theirs.bytes.data(), theirs.bytes.size()) == 16);
    close(channel[0]);
    waitpid(child, nullptr, 0);
    CHECK(theirs != mine);
}

TEST_CASE("NULL needs an optional") {
    CHECK(from_value<std::optional<int>>(std::nullopt) == std::nullopt);
    CHECK(to_value(std::optional<int>{}) == std::nullopt);
    CHECK_CONTAINS(thrown<ValueError>([] { from_value<std::string>(std::nullopt); }).what(), "std::optional");
}

TEST_CASE("awkward array elements come back distinct") {
    using Texts = std::vector<std::optional<std::string>>;
    HostileDatabase db;
    const Texts texts{"NULL", std::nullopt, "", "a;b", "a,b", "\"", "\\", "{}", " a "};
    const std::string in_sql = R"(ARRAY['NULL', NULL, '', 'a;b', 'a,b', '"', '\', '{}', ' a '])";
    CHECK(db.read<Texts>(in_sql) == texts);
    CHECK(to_value(texts) == db.read<std::string>(in_sql));
    CHECK(db.echo(std::optional{Texts{}}, "text[]") == Texts{});
    CHECK(db.echo(std::optional<Texts>{}, "text[]") == std::nullopt);
    CHECK_THROWS_AS(db.read<std::vector<std::string>>(in_sql), ValueError);
    CHECK(to_value(std::vector<std::string_view>{"a", "b c"}) == R"({a,"b c"})");
}

TEST_CASE("nested vectors are arrays of several dimensions") {
    using Grid = std::vector<std::vector<std::string>>;
    HostileDatabase db;
    const Grid grid{{"a", "},{"}, {"\\\"", ""}};
    CHECK(db.echo(grid, "text[]") == grid);
    CHECK(db.run("SELECT ($1::text[])[1][2]", grid).get<std::string>() == "},{");
    CHECK(db.echo(std::vector{grid, grid}, "text[]") == std::vector{grid, grid});
    CHECK(db.echo(Grid{}, "text[]").empty());
}

TEST_CASE("an array whose shape would change is refused") {
    using Grid = std::vector<std::vector<int>>;
    CHECK_CONTAINS(store_error(Grid{{1, 2}, {3}}), "equal length");
    CHECK_CONTAINS(store_error(std::vector<Grid>{{{1, 2}}, {{1}, {2}}}), "equal length");
    CHECK_CONTAINS(store_error(Grid(1)), "empty or NULL");
    CHECK_CONTAINS(store_error(std::vector<std::optional<std::vector<int>>>(1)), "empty or NULL");
    check_unreadable<std::vector<std::string>>({"{{a,b},{c,d}}"}, "dimensions");
    check_unreadable<Grid>({"{1,2}", R"({"{1}"})", "{{{1}}}"}, "dimensions");
    check_unreadable<std::vector<int>>({"[0:1]={1,2}"}, "start at 1");
    check_unreadable<std::vector<std::string>>(
        {"", "a", "{", "{a", "{a,}", "{,a}", "{a}b", R"({"a})", R"({"a"b})", R"({"a\)"}, "write it as");
    CHECK(reprinted<std::vector<Value>>(R"( { a b , null , "c" } )") == R"({"a b",NULL,c})");
}

TEST_CASE("an enum is stored by its labels") {
    HostileDatabase db{"CREATE TYPE mood AS ENUM ('Glad', 'so, so', 'new')"};
    CHECK(db.read<Mood>("'so, so'::mood") == Mood::so_so);
    const std::vector moods{Mood::so_so, Mood::glad};
    CHECK(db.echo(moods, "mood[]") == moods);
    CHECK_CONTAINS(store_error(Mood::unlabelled), "enumerator 2");
    check_unreadable<Mood>({"new", "glad"}, "no enumerator");
}

TEST_CASE("a Codec stores a user's type as one that Holdfast knows") {
    HostileDatabase db;
    CHECK(to_value(Cents{-1050}) == "-10.50");
    const std::vector<std::optional<Cents>> prices{Cents{199}, std::nullopt};
    CHECK(db.echo(prices, "numeric(10,2)[]") == prices);
    CHECK_THROWS_AS(db.read<Cents>("1.005"), ValueError);
    const std::vector<Point> points{{1, 2}, {3, 4}};
    CHECK(db.echo(points, "int[]") == points);
    static_assert(detail::value_type<Cents>().family == detail::Family::decimal);
}

TEST_CASE("messages never quote the text that was refused") {
    const std::string secret = "hunter2";
    for (const std::string& message :
         {read_error<int>(secret), read_error<bool>(secret), read_error<double>(secret), read_error<Decimal>(secret),
          read_error<Uuid>(secret), read_error<Bytes>(secret), read_error<Date>(secret), read_error<Timestamp>(secret),
          read_error<Interval>(secret), read_error<Mood>(secret), read_error<std::vector<int>>(secret),
          store_error(secret + '\0')}) {
        CHECK_FALSE(contains(message, secret));
    }
}
