#pragma once

#include <map>
#include <string>

namespace holdfast::detail {

/// A URL taken apart into libpq's keywords, so that one of them can be changed.
struct ServerAddress {
    explicit ServerAddress(const std::string& url);

    /// As a connection string.
    std::string str() const;

    std::map<std::string, std::string> keywords;
};

}  // namespace holdfast::detail
