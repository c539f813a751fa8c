#pragma once

// Property tests on RapidCheck, whose heavy headers stay in one source file. Link holdfast_test_generators.

#include <holdfast/orm/value.hpp>

#include <cstdint>
#include <functional>
#include <limits>
#include <string>

namespace holdfast::testing {

/// Runs `property` `runs` times from a fixed seed. It draws values with the functions below, and fails by throwing.
/// Returns an empty string if it always held, or else the failure on the simplest values that RapidCheck found.
std::string counterexample(const std::function<void()>& property, int runs = 100);

/// Fails the property, showing both, unless the two are equal.
void require_same(ValueView found, ValueView expected);

/// A number from `lowest` to `highest`, often one at either end or near zero.
std::int64_t any_between(std::int64_t lowest, std::int64_t highest);

/// A number below `count`, each as likely as the others.
std::size_t any_index(std::size_t count);

void generate(bool& value);
void generate(float& value);
void generate(double& value);
void generate(Decimal& value);
void generate(std::string& value);
void generate(Bytes& value);
void generate(Uuid& value);
void generate(Json& value);  ///< Spelled as `jsonb` prints it.
void generate(Date& value);
void generate(TimeOfDay& value);
void generate(Timestamp& value);
void generate(LocalTimestamp& value);
void generate(Interval& value);

/// Any `T` that PostgreSQL can store, edge cases above all: a built-in type, or an optional or vector of such.
template <class T>
T any_value() {
    T value{};
    if constexpr (detail::is_optional<T>) {
        if (any_index(4) != 0) {
            value = any_value<typename T::value_type>();
        }
    } else if constexpr (detail::is_array<T>) {
        for (std::size_t left = any_index(5); left > 0; --left) {
            value.push_back(any_value<typename T::value_type>());
        }
    } else if constexpr (detail::Integer<T>) {
        value = static_cast<T>(any_between(std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    } else {
        generate(value);
    }
    return value;
}

}  // namespace holdfast::testing
