#include "value_support.hpp"

#include <holdfast/testing/value_generators.hpp>

#include <array>
#include <sstream>
#include <unordered_set>

using namespace holdfast;
using namespace holdfast::testing;

namespace {

static_assert(std::is_convertible_v<int, Decimal> && std::is_convertible_v<std::uint64_t, Decimal>);
static_assert(!std::is_constructible_v<Decimal, double> && !std::is_constructible_v<Decimal, float>);
static_assert(!std::is_constructible_v<Decimal, bool> && !std::is_constructible_v<Decimal, char>);

constexpr std::array every_rounding{Rounding::half_up, Rounding::half_even, Rounding::down,
                                    Rounding::up,      Rounding::floor,     Rounding::ceiling};

/// `$1 / $2` at scale `$3` in each of `every_rounding`. The server rounds a quotient of 200 more digits than any
/// tested.
const std::string quotients_in_sql = R"(
    SELECT round(CASE mode WHEN 1 THEN round(shifted)
                           WHEN 2 THEN CASE WHEN abs(shifted % 1) = 0.5 THEN 2 * round(shifted / 2) ELSE round(shifted) END
                           WHEN 3 THEN trunc(shifted)
                           WHEN 4 THEN sign(shifted) * ceil(abs(shifted))
                           WHEN 5 THEN floor(shifted)
                           WHEN 6 THEN ceil(shifted) END * ('1e' || -$3::int)::numeric, $3::int)
    FROM (SELECT round($1::numeric, 300) / $2::numeric * ('1e' || $3::int)::numeric AS shifted) AS quotient,
         generate_series(1, 6) AS mode
    ORDER BY mode)";

}  // namespace

TEST_CASE("a decimal is spelled as the server would spell it") {
    HostileDatabase db;
    for (const char* text :
         {"0",       "-0",     "-0.00", "+1.50", "007.10",  ".5",  "-.5",  "5.",        " 12\n",    "1e3",
          "1.50E+1", "-12e-4", "0e5",   "0e-2",  "0.001e2", "nan", "-INF", "+infinity", "1e131071", "1e-16383"}) {
        CHECK(Decimal{text}.str() == db.run("SELECT $1::numeric", text).get<std::string>());
    }
    check_unreadable<Decimal>(
        {"", ".", "-", "1,000", "1 000", "1.2.3", "1e", "e5", "--1", "-NaN", ".inf", "$5", "0x10"}, "write it as");
}

TEST_CASE("a decimal beyond PostgreSQL's size is refused before it is built") {
    check_unreadable<Decimal>({"1e131072", "1e-16384", "1e999999999", "1e-999999999", "1e99999999999999999999999",
                               std::string(131'073, '9'), "0." + std::string(16'384, '0')},
                              "at most 131072 digits");
    CHECK(Decimal{"0e999999999"}.str() == "0");
    CHECK_THROWS_AS(Decimal{"1e-9000"} * Decimal{"1e-9000"}, ValueError);
    CHECK_THROWS_AS((void)Decimal{1}.round(2'000'000'000), ValueError);
    CHECK_THROWS_AS((void)Decimal{1}.round(std::numeric_limits<int>::min()), ValueError);
}

TEST_CASE("stored decimals keep their value and scale") {
    HostileDatabase db{R"(CREATE TABLE amounts (free numeric, wide numeric(55,19), price numeric(10,2));
                          INSERT INTO amounts VALUES (0.177450, 99999999999, 'NaN'))"};
    CHECK(db.read<Decimal>("free FROM amounts").str() == "0.177450");
    CHECK(db.read<Decimal>("wide FROM amounts").str() == "99999999999.0000000000000000000");
    CHECK(db.read<std::int64_t>("wide FROM amounts") == 99'999'999'999);
    CHECK(db.read<Decimal>("price FROM amounts").str() == "NaN");
    CHECK_CONTAINS(thrown<ValueError>([&] { db.read<std::optional<int>>("price FROM amounts"); }).what(), "price");
    CHECK(db.run("UPDATE amounts SET price = $1 RETURNING price", Decimal{"1.005"}).get<Decimal>().str() == "1.01");
}

TEST_CASE("decimals compare and hash by value") {
    const std::unordered_set<Decimal> distinct{
        Decimal{"1.50"}, Decimal{"1.5"}, 0, Decimal{"0.00"}, 100, Decimal{"100.0"}, 1, Decimal{"NaN"}, Decimal{"nan"}};
    CHECK(distinct.size() == 5);
    const std::vector<Decimal> rising{Decimal{"-Infinity"},
                                      -10,
                                      Decimal{"-9.5"},
                                      -9,
                                      Decimal{"-0.01"},
                                      Decimal{"0.0"},
                                      Decimal{"0.01"},
                                      Decimal{"0.1"},
                                      9,
                                      10,
                                      Decimal{"Infinity"},
                                      Decimal{"NaN"}};
    for (std::size_t left = 0; left < rising.size(); ++left) {
        for (std::size_t right = 0; right < rising.size(); ++right) {
            CHECK(((rising[left] <=> rising[right]) == (left <=> right)));
        }
    }
}

TEST_CASE("a decimal tells its scale, prints, and becomes an integer only exactly") {
    Decimal total{"19.99"};
    total *= 3;
    total += Decimal{"0.030"};
    total -= 70;
    CHECK((std::ostringstream{} << total).str() == "-10.000");
    CHECK(total.scale() == 3);
    CHECK(total.is_finite());
    CHECK(total.to_int64() == -10);
    CHECK_FALSE(Decimal{"-Infinity"}.is_finite());
    for (const char* text : {"0.5", "9223372036854775808", "NaN", "Infinity"}) {
        CHECK_THROWS_AS(Decimal{text}.to_int64(), ValueError);
    }
}

TEST_CASE("each rounding mode settles ties and signs its own way") {
    const auto in_every_mode = [](const char* text, int scale) {
        std::string results;
        for (const Rounding rounding : every_rounding) {
            results += Decimal{text}.round(scale, rounding).str() + ' ';
        }
        return results;
    };
    CHECK(in_every_mode("2.5", 0) == "3 2 2 3 2 3 ");
    CHECK(in_every_mode("-3.5", 0) == "-4 -4 -3 -4 -4 -3 ");
    CHECK(in_every_mode("-0.004", 2) == "0.00 0.00 0.00 -0.01 -0.01 0.00 ");
    CHECK(in_every_mode("1250", -2) == "1300 1200 1200 1300 1200 1300 ");
    CHECK(Decimal{"1.5"}.round(3).str() == "1.500");
    CHECK_CONTAINS(thrown<ValueError>([] { (void)Decimal{1}.divide(Decimal{"0.0"}, 2); }).what(), "zero");
}

TEST_CASE("decimal arithmetic and comparison agree with the server's") {
    HostileDatabase db;
    const auto agrees = [&] {
        const auto left = any_value<Decimal>();
        const auto right = any_value<Decimal>();
        const Result server =
            db.run("SELECT a + b, a - b, a * b, -a, a = b, a < b FROM (SELECT $1::numeric, $2::numeric) AS pair (a, b)",
                   left, right);
        require_same((left + right).str(), server.cell(0, 0));
        require_same((left - right).str(), server.cell(0, 1));
        require_same((left * right).str(), server.cell(0, 2));
        require_same((-left).str(), server.cell(0, 3));
        require_same(to_value(left == right), server.cell(0, 4));
        require_same(to_value(left < right), server.cell(0, 5));
    };
    CHECK(counterexample(agrees, 500) == "");
}

TEST_CASE("decimal rounding and division agree with the server's") {
    HostileDatabase db;
    const auto agrees = [&] {
        const auto number = any_value<Decimal>();
        const auto drawn = any_value<Decimal>();
        const Decimal divisor = drawn == 0 ? Decimal{-8} : drawn;
        const int scale = number.scale() + 2 - static_cast<int>(any_index(7));
        const Result rounded = db.run(quotients_in_sql, number, 1, scale);
        const Result divided = db.run(quotients_in_sql, number, divisor, scale);
        for (std::size_t mode = 0; mode < every_rounding.size(); ++mode) {
            require_same(number.round(scale, every_rounding.at(mode)).str(), rounded.cell(mode, 0));
            require_same(number.divide(divisor, scale, every_rounding.at(mode)).str(), divided.cell(mode, 0));
        }
    };
    CHECK(counterexample(agrees, 300) == "");
}
