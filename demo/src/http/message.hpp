#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace order_entry::http {

using Fields = std::map<std::string, std::string>;

struct Request {
    std::string method{};
    std::string path{};
    Fields headers{};     ///< By their names in lower case.
    Fields parameters{};  ///< From the query and from a form.
    std::string body{};

    /// These three are empty if there is none, and have no spaces around them.
    std::string header(const std::string& name) const;
    std::string parameter(const std::string& name) const;
    std::string cookie(const std::string& name) const;
};

struct Response {
    int status = 200;
    std::string content_type = "text/plain; charset=utf-8";
    std::string body{};
    Fields headers{};
};

using Handler = std::function<Response(const Request&)>;

/// The fields of a URL-encoded form. Of several with one name the first counts, and a stray `%` stands for itself.
Fields parse_form(std::string_view body);

/// If `path` fits `pattern`, the segment that stands in the place of its `{}`; empty if the pattern has none.
std::optional<std::string> match(std::string_view pattern, std::string_view path);

}  // namespace order_entry::http
