#pragma once

// What every test file includes in place of doctest itself: it makes failed checks print Holdfast's values.

#include <holdfast/orm/value.hpp>
#include <holdfast/testing/samples.hpp>
#include <holdfast/testing/test_database.hpp>

#include <doctest/doctest.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace holdfast::testing {

/// Decorates a test that reads `samples()`: `TEST_CASE("..." * needs_samples())`.
inline doctest::skip needs_samples() {
    return doctest::skip{samples().empty()};
}

/// The `Expected` that `work` throws. Any other outcome fails the test.
template <class Expected, class Work>
Expected thrown(Work&& work) {
    try {
        work();
    } catch (const Expected& error) {
        return error;
    }
    throw std::logic_error{"An error was expected, but nothing was thrown"};
}

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// A type that has a PostgreSQL text form and that doctest cannot print.
template <class T>
concept ShownAsValue =
    detail::Scalar<T> && std::is_class_v<T> && !std::is_same_v<T, std::string> && !std::is_same_v<T, Bytes>;

}  // namespace holdfast::testing

template <holdfast::testing::ShownAsValue T>
struct doctest::StringMaker<T> {
    static String convert(const T& value) { return holdfast::detail::ScalarForm<T>::encode(value).c_str(); }
};

template <class T>
struct doctest::StringMaker<std::optional<T>> {
    static String convert(const std::optional<T>& value) { return value ? toString(*value) : "nullopt"; }
};

template <class T>
struct doctest::StringMaker<std::vector<T>> {
    static String convert(const std::vector<T>& elements) {
        String text;
        for (const T& element : elements) {
            text += text.size() == 0 ? toString(element) : ", " + toString(element);
        }
        return "[" + text + "]";
    }
};

/// Checks that `text` holds `part`, and prints the text if it does not.
#define CHECK_CONTAINS(text, part) \
    CHECK(doctest::String{std::string{text}.c_str()} == doctest::Contains(std::string{part}.c_str()))
