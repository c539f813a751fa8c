#pragma once

#include <holdfast/orm/errors.hpp>
#include <holdfast/orm/pool.hpp>
#include <holdfast/testing/test.hpp>

#include <string>
#include <string_view>

namespace holdfast::testing {

/// A pool on a database whose defaults would change every text form, if Holdfast let them.
class HostileDatabase {
public:
    explicit HostileDatabase(const std::string& script = "", const std::string& date_style = "SQL, DMY")
        : database_{script}, pool_{database_.url()} {
        const std::string alter = "ALTER DATABASE " + quote_identifier(database_.name()) + " SET ";
        database_.run(alter + "DateStyle = '" + date_style + "';" + alter + "TimeZone = 'Asia/Kolkata';" + alter +
                      "extra_float_digits = 0;" + alter + "IntervalStyle = sql_standard;" + alter +
                      "bytea_output = escape;" + alter + "client_encoding = LATIN1");
    }

    template <class... Arguments>
    Result run(const std::string& text, const Arguments&... arguments) {
        return pool_.execute(sql(text, arguments...));
    }

    Result run_in_zone(const std::string& zone, const Statement& statement) {
        return pool_.run({.statements = {statement}, .options = {.settings = {{"TimeZone", zone}}}}).front();
    }

    /// The SQL `expression` as a `T`.
    template <class T>
    T read(const std::string& expression) {
        return run("SELECT " + expression).template get<T>();
    }

    /// `value` after it has been a `type` on the server.
    template <class T>
    T echo(const T& value, const std::string& type) {
        return run("SELECT $1::" + type, value).template get<T>();
    }

private:
    TestDatabase database_;
    Pool pool_;
};

/// The text form of `text` read as a `T`.
template <class T>
std::string reprinted(std::string_view text) {
    return to_value(from_value<T>(text)).value_or("NULL");
}

/// Why `text` cannot be read as a `T`. The test fails if it can.
template <class T>
std::string read_error(std::string_view text) {
    return thrown<ValueError>([&] { from_value<T>(text); }).what();
}

/// Why `value` cannot be stored. The test fails if it can.
template <class T>
std::string store_error(const T& value) {
    return thrown<ValueError>([&] { to_value(value); }).what();
}

/// Checks that each of `texts` is refused as a `T`, with a message that holds `reason`.
template <class T>
void check_unreadable(std::initializer_list<std::string_view> texts, std::string_view reason) {
    for (const std::string_view text : texts) {
        CAPTURE(text);
        CHECK_CONTAINS(read_error<T>(text), reason);
    }
}

}  // namespace holdfast::testing
