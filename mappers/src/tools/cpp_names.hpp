#pragma once

// Any name from a database, as something that a C++ compiler takes.

#include <set>
#include <string>
#include <string_view>

namespace holdfast::detail {

/// Gives out the names of one scope, each once. Letter case keeps types and members apart from each other, and from
/// the upper-case macros and lower-case functions of C's headers.
class CppNames {
public:
    std::string type(std::string_view table);
    std::string member(std::string_view column);

private:
    std::string claim(const std::string& stem, std::string name);

    std::set<std::string> taken_;
};

/// A string literal on one line, which is also safe at the end of a comment.
std::string cpp_literal(std::string_view text);

}  // namespace holdfast::detail
