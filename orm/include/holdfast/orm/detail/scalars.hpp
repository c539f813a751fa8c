#pragma once

#include <holdfast/orm/decimal.hpp>
#include <holdfast/orm/time.hpp>
#include <holdfast/orm/types.hpp>

#include <chrono>
#include <concepts>
#include <cstdint>
#include <limits>
#include <ratio>
#include <string>
#include <string_view>
#include <type_traits>

namespace holdfast::detail {

/// The PostgreSQL type that a C++ type fits best.
enum class Family {
    boolean,
    int16,
    int32,
    int64,
    float32,
    float64,
    decimal,
    text,
    bytes,
    uuid,
    json,
    date,
    time,
    timestamp,
    local_timestamp,
    interval,
};

struct ValueType {
    Family family = Family::text;
    bool array = false;
    bool nullable = false;
};

/// The text form of one built-in type. Both directions throw `ValueError` rather than lose anything.
template <class T>
struct ScalarForm {};

template <class T>
concept Scalar = requires {
    ScalarForm<T>::family;
};

/// A form whose two functions are compiled into the library.
template <class T, Family F, class Input = const T&>
struct CompiledForm {
    static constexpr Family family = F;
    static std::string encode(Input value);
    static T decode(std::string_view text);
};

// clang-format off
template <> struct ScalarForm<bool> : CompiledForm<bool, Family::boolean> {};
template <> struct ScalarForm<float> : CompiledForm<float, Family::float32> {};
template <> struct ScalarForm<double> : CompiledForm<double, Family::float64> {};
template <> struct ScalarForm<Decimal> : CompiledForm<Decimal, Family::decimal> {};
template <> struct ScalarForm<std::string> : CompiledForm<std::string, Family::text, std::string_view> {};
template <> struct ScalarForm<Bytes> : CompiledForm<Bytes, Family::bytes> {};
template <> struct ScalarForm<Uuid> : CompiledForm<Uuid, Family::uuid> {};
template <> struct ScalarForm<Json> : CompiledForm<Json, Family::json> {};
template <> struct ScalarForm<Date> : CompiledForm<Date, Family::date> {};
template <> struct ScalarForm<std::chrono::year_month_day> : CompiledForm<std::chrono::year_month_day, Family::date> {};
template <> struct ScalarForm<TimeOfDay> : CompiledForm<TimeOfDay, Family::time> {};
template <> struct ScalarForm<Timestamp> : CompiledForm<Timestamp, Family::timestamp> {};
template <> struct ScalarForm<LocalTimestamp> : CompiledForm<LocalTimestamp, Family::local_timestamp> {};
template <> struct ScalarForm<Interval> : CompiledForm<Interval, Family::interval> {};
// clang-format on

std::int64_t decode_signed(std::string_view text, std::int64_t lowest, std::int64_t highest);
std::uint64_t decode_unsigned(std::string_view text, std::uint64_t highest);

template <Integer T>
struct ScalarForm<T> {
    using Limits = std::numeric_limits<T>;
    static constexpr Family family = Limits::digits < 16   ? Family::int16
                                     : Limits::digits < 32 ? Family::int32
                                                           : Family::int64;

    static std::string encode(T value) { return std::to_string(value); }

    static T decode(std::string_view text) {
        if constexpr (std::is_signed_v<T>) {
            return static_cast<T>(decode_signed(text, Limits::min(), Limits::max()));
        } else {
            return static_cast<T>(decode_unsigned(text, Limits::max()));
        }
    }
};

/// How a duration type counts: `numerator / denominator` microseconds a tick, from `lowest` to `highest` ticks.
struct Ticks {
    std::int64_t numerator;
    std::int64_t denominator;
    std::int64_t lowest;
    std::int64_t highest;
};

/// Months and years have no fixed length, and floating-point ticks are not exact.
template <class Duration>
concept FixedLength = std::signed_integral<typename Duration::rep> &&
    !OneOf<typename Duration::period, std::chrono::months::period, std::chrono::years::period>;

template <FixedLength Duration, class Tick = std::ratio_divide<typename Duration::period, std::micro>>
inline constexpr Ticks ticks_of{Tick::num, Tick::den, Duration::min().count(), Duration::max().count()};

std::string encode_duration(std::int64_t count, const Ticks& ticks);
std::int64_t decode_duration(std::string_view text, const Ticks& ticks);
std::string encode_time_point(std::int64_t count, const Ticks& ticks, Family family);
std::int64_t decode_time_point(std::string_view text, const Ticks& ticks, Family family);

template <class Rep, class Period>
requires FixedLength<std::chrono::duration<Rep, Period>>
struct ScalarForm<std::chrono::duration<Rep, Period>> {
    using Duration = std::chrono::duration<Rep, Period>;
    static constexpr Family family = Family::interval;

    static std::string encode(Duration value) { return encode_duration(value.count(), ticks_of<Duration>); }

    static Duration decode(std::string_view text) {
        return Duration{static_cast<Rep>(decode_duration(text, ticks_of<Duration>))};
    }
};

template <OneOf<std::chrono::system_clock, std::chrono::local_t> Clock, FixedLength Duration>
struct ScalarForm<std::chrono::time_point<Clock, Duration>> {
    using Point = std::chrono::time_point<Clock, Duration>;
    static constexpr Family family =
        std::same_as<Clock, std::chrono::local_t> ? Family::local_timestamp : Family::timestamp;

    static std::string encode(Point value) {
        return encode_time_point(value.time_since_epoch().count(), ticks_of<Duration>, family);
    }

    static Point decode(std::string_view text) {
        return Point{
            Duration{static_cast<typename Duration::rep>(decode_time_point(text, ticks_of<Duration>, family))}};
    }
};

}  // namespace holdfast::detail
