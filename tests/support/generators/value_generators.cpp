#include <holdfast/testing/value_generators.hpp>

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <sstream>
#include <stdexcept>
#include <string_view>

namespace holdfast::testing {

namespace {

namespace chrono = std::chrono;
using Int32 = std::numeric_limits<std::int32_t>;
using Int64 = std::numeric_limits<std::int64_t>;

constexpr std::int64_t first_day = -2'440'588;    // 4714-11-24 BC
constexpr std::int64_t last_day = 2'145'042'905;  // 5874897-12-31
constexpr std::int64_t day_length = 86'400'000'000;

std::uint64_t any_bits() {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
}

template <class T>
T any_of(std::initializer_list<T> choices) {
    return choices.begin()[any_index(choices.size())];
}

template <class Float, class Bits>
Float any_float() {
    using Limits = std::numeric_limits<Float>;
    switch (any_index(4)) {
        case 0:
            return static_cast<Float>(any_between(-1'000'000, 1'000'000)) / 100;
        case 1:
            return any_of<Float>({-1, 1}) *
                   any_of<Float>({0, Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity()});
        default:
            const auto value = std::bit_cast<Float>(static_cast<Bits>(any_bits()));
            return std::isnan(value) || any_index(20) == 19 ? Limits::quiet_NaN() : value;
    }
}

/// Mostly the digits that make ties and carries.
std::string any_digits() {
    constexpr std::string_view pool = "00005559991234678";
    std::string digits(any_index(any_of<std::size_t>({3, 6, 40})), '0');
    std::generate(digits.begin(), digits.end(), [&] { return pool[any_index(pool.size())]; });
    return digits;
}

/// Often whole seconds or milliseconds, whose text is shorter.
chrono::microseconds any_microseconds(std::int64_t lowest, std::int64_t highest) {
    const auto unit = any_of<std::int64_t>({1, 1, 1000, 1'000'000, 60'000'000});
    return chrono::microseconds{any_between(lowest / unit, highest / unit) * unit};
}

}  // namespace

std::string counterexample(const std::function<void()>& property, int runs) {
    const rc::detail::TestParams parameters{.seed = 20'240'304, .maxSuccess = runs};
    rc::detail::TestListenerAdapter silent;
    const auto result = rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata{}, parameters, silent,
                                                  std::unordered_map<std::string, rc::detail::Reproduce>{});
    std::ostringstream report;
    if (!result.is<rc::detail::SuccessResult>()) {
        rc::detail::printResultMessage(result, report);
    }
    return report.str();
}

void require_same(ValueView found, ValueView expected) {
    if (found != expected) {
        throw std::runtime_error{"found " + std::string{found.value_or("NULL")} + ", expected " +
                                 std::string{expected.value_or("NULL")}};
    }
}

std::size_t any_index(std::size_t count) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, count));
}

std::int64_t any_between(std::int64_t lowest, std::int64_t highest) {
    const std::size_t kind = any_index(8);
    if (kind < 3) {
        const std::int64_t small = static_cast<std::int64_t>(any_bits()) >> any_index(64);
        return std::clamp(small, lowest, highest);
    }
    if (kind == 3) {
        return any_of({lowest, highest});
    }
    const std::uint64_t span = static_cast<std::uint64_t>(highest) - static_cast<std::uint64_t>(lowest) + 1;
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(lowest) + (span == 0 ? any_bits() : any_bits() % span));
}

void generate(bool& value) {
    value = any_index(2) == 1;
}

void generate(float& value) {
    value = any_float<float, std::uint32_t>();
}

void generate(double& value) {
    value = any_float<double, std::uint64_t>();
}

void generate(Decimal& value) {
    if (any_index(12) == 11) {
        value = Decimal{any_of({"NaN", "Infinity", "-Infinity"})};
        return;
    }
    std::string text = any_of({"0", "-0"});
    text += any_digits();
    text += '.' + any_digits();
    value = Decimal{text};
}

void generate(std::string& value) {
    value.clear();
    for (std::size_t left = any_index(any_of<std::size_t>({3, 12})); left > 0; --left) {
        value += any_of({"a", "Z", "0", "NULL", "null", " ",  "\t",  "\r\n", "\v", "\f", "\x01", "\x7f",   ",",  ";",
                         "{", "}", "[", "\"",   "'",    "\\", "\\x", "\\N",  "$1", "%",  "é",    "\u00a0", "漢", "😀"});
    }
}

void generate(Bytes& value) {
    value.resize(any_index(20));
    std::generate(value.begin(), value.end(), [] { return std::byte{any_value<std::uint8_t>()}; });
}

void generate(Uuid& value) {
    std::generate(value.bytes.begin(), value.bytes.end(), any_value<std::uint8_t>);
}

void generate(Json& value) {
    value.text = any_of({"null", "true", "-1.50", "{}", "[]", R"("")", R"("é \"\\\n")"});
    for (std::size_t depth = any_index(4); depth > 0; --depth) {
        value.text = any_value<bool>() ? "[1, " + value.text + "]" : R"({"a": )" + value.text + "}";
    }
}

void generate(Date& value) {
    const Date finite{chrono::days{any_between(first_day, any_of<std::int64_t>({40'000, last_day}))}};
    value = any_index(10) == 9 ? any_of({Date::min(), Date::max()}) : finite;
}

void generate(TimeOfDay& value) {
    value = TimeOfDay{any_microseconds(0, day_length)};
}

void generate(Timestamp& value) {
    const Timestamp finite{any_microseconds(first_day * day_length, any_of({40'000 * day_length, Int64::max() - 1}))};
    value = any_index(10) == 9 ? any_of({Timestamp::min(), Timestamp::max()}) : finite;
}

void generate(LocalTimestamp& value) {
    value = LocalTimestamp{any_value<Timestamp>().time_since_epoch()};
}

void generate(Interval& value) {
    // PostgreSQL 14 reads and prints at most 32 bits of hours.
    constexpr std::int64_t longest = Int32::max() * (day_length / 24);
    value = {};
    if (any_value<bool>()) {
        value.months = chrono::months{any_value<std::int32_t>()};
    }
    if (any_value<bool>()) {
        value.days = chrono::days{any_value<std::int32_t>()};
    }
    if (any_value<bool>()) {
        value.time = any_microseconds(-longest, longest);
    }
}

}  // namespace holdfast::testing
