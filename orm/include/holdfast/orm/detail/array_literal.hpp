#pragma once

#include <holdfast/orm/text_form.hpp>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace holdfast::detail {

/// Builds a one-dimensional array literal, quoted exactly as the server would print it.
class ArrayLiteral {
public:
    void add(ValueView element);

    /// Adds a literal as one more slice of a multi-dimensional array.
    void add_slice(std::string_view literal);

    std::string finish() && { return std::move(text_ += '}'); }

private:
    std::string text_ = "{";
};

/// The elements, or else the slices, of an array literal. Throws `ValueError` if it is malformed or not based at 1.
std::vector<Value> parse_array(std::string_view literal);

}  // namespace holdfast::detail
