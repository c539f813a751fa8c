#include "http_client.hpp"

#include <httplib.h>

namespace holdfast::testing {

Answer send_http(int port, const HttpRequest& request) {
    static const auto ignored = std::signal(SIGPIPE, SIG_IGN);  // tests kill servers in mid-request
    static_cast<void>(ignored);

    httplib::Request sent;
    sent.method = request.method;
    sent.path = request.path;
    sent.headers.insert(request.headers.begin(), request.headers.end());
    sent.body = request.body;
    httplib::Client client{"127.0.0.1", port};
    client.set_read_timeout(120);
    const httplib::Result result = client.send(sent);
    if (!result) {
        return {};
    }
    return {result->status, result->body, result->get_header_value("Location"), result->get_header_value("ETag")};
}

std::string form_encoded(const Fields& fields) {
    return httplib::append_query_params("", {fields.begin(), fields.end()}).erase(0, 1);  // less the "?"
}

std::string between(const std::string& text, const std::string& before, const std::string& after) {
    const std::size_t found = text.find(before);
    if (found == std::string::npos) {
        throw std::runtime_error{"Cannot find " + before + " in: " + text};
    }
    const std::size_t start = found + before.size();
    return text.substr(start, text.find(after, start) - start);
}

}  // namespace holdfast::testing
