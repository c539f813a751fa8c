#include "driver/connect.hpp"

#include <holdfast/orm/errors.hpp>

#include <fmt/core.h>
#include <libpq-fe.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace holdfast::detail {
namespace {

using ParsedUrl = std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)>;

/// libpq would take the rest of such a password for the host or the database, and quote it in its messages.
bool password_spills(std::string_view url) {
    if (!url.starts_with("postgres://") && !url.starts_with("postgresql://")) {
        return false;
    }
    url.remove_prefix(url.find("//") + 2);
    const std::size_t first = url.find_first_of("@/");
    return first != std::string_view::npos &&
           url.substr(0, url.find('?', first)).find('@', first + 1) != std::string_view::npos;
}

bool names_several_hosts(const PQconninfoOption* option) {
    for (; option->keyword != nullptr; ++option) {
        if (std::string_view{option->keyword}.starts_with("host") && option->val != nullptr &&
            std::string_view{option->val}.find(',') != std::string_view::npos) {
            return true;
        }
    }
    return false;
}

}  // namespace

pg_conn* connect(const std::string& url, std::chrono::seconds timeout) {
    const ParsedUrl parsed{PQconninfoParse(url.c_str(), nullptr), PQconninfoFree};
    if (!parsed || password_spills(url)) {
        throw UsageError{
            "Cannot read the database URL. Write postgresql://user:password@host:port/database, with special "
            "characters percent-encoded, or libpq's keyword=value pairs."};
    }
    // What stands before the URL is a default that it can override; what follows it is not.
    const std::string seconds = std::to_string(timeout.count());
    const std::array<const char*, 6> keywords{"connect_timeout", "fallback_application_name", "target_session_attrs",
                                              "dbname",          "client_encoding",           nullptr};
    const std::array<const char*, 6> values{
        seconds.c_str(), "holdfast", names_several_hosts(parsed.get()) ? "primary" : "", url.c_str(), "UTF8", nullptr};
    // libpq prints what the server says while it connects, unless it is given a listener first, and that takes a
    // connection that has been begun. Only the blocking PQreset then tries each host for its own timeout.
    std::unique_ptr<pg_conn, decltype(&PQfinish)> open{PQconnectStartParams(keywords.data(), values.data(), 1),
                                                       PQfinish};
    PQsetNoticeProcessor(
        open.get(), [](void*, const char*) {}, nullptr);
    PQreset(open.get());
    if (PQstatus(open.get()) != CONNECTION_OK) {
        std::string cause = PQerrorMessage(open.get());
        cause.erase(cause.find_last_not_of('\n') + 1);
        throw Unavailable{fmt::format("Cannot connect to PostgreSQL: {}", cause),
                          {.sqlstate = "08001", .server_message = cause}};
    }
    return open.release();
}

}  // namespace holdfast::detail
