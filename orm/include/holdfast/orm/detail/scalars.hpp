#pragma once

#include <holdfast/orm/decimal.hpp>
#include <holdfast/orm/time.hpp>
#include <holdfast/orm/types.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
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
template <> struct ScalarForm<TimeOfDay> : CompiledForm<TimeOfDay, Family::time> {};
template <> struct ScalarForm<Timestamp> : CompiledForm<Timestamp, Family::timestamp> {};
template <> struct ScalarForm<LocalTimestamp> : CompiledForm<LocalTimestamp, Family::local_timestamp> {};
template <> struct ScalarForm<Interval> : CompiledForm<Interval, Family::interval> {};
// clang-format on

std::int64_t decode_signed(std::string_view text, std::int64_t lowest, std::int64_t highest);
std::uint64_t decode_unsigned(std::string_view text, std::uint64_t highest);

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char>;

template <Integer T>
struct ScalarForm<T> {
    using Limits = std::numeric_limits<T>;
    static constexpr Family family = Limits::digits < 16 ? Family::int16 : Limits::digits < 32 ? Family::int32 : Family::int64;

    static std::string encode(T value) { return std::to_string(value); }

    static T decode(std::string_view text) {
        if constexpr (std::is_signed_v<T>) {
            return static_cast<T>(decode_signed(text, Limits::min(), Limits::max()));
        } else {
            return static_cast<T>(decode_unsigned(text, Limits::max()));
        }
    }
};

}  // namespace holdfast::detail
