#pragma once

#include <map>
#include <string>

namespace holdfast::testing {

using Fields = std::map<std::string, std::string>;

struct HttpRequest {
    std::string method = "GET";
    std::string path{};
    Fields headers{};
    std::string body{};
};

struct Answer {
    int status = 0;  ///< 0 if none came.
    std::string body{};
    std::string location{};
    std::string etag{};
};

/// Sends one request to a port of 127.0.0.1, and follows no redirect.
Answer send_http(int port, const HttpRequest& request);

std::string form_encoded(const Fields& fields);

/// What stands between the first `before` and the next `after`. Throws if `before` is not there.
std::string between(const std::string& text, const std::string& before, const std::string& after);

}  // namespace holdfast::testing
