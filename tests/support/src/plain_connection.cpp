#include <holdfast/testing/plain_connection.hpp>

#include <libpq-fe.h>

#include <stdexcept>

namespace holdfast::testing {
namespace {

using Answer = std::unique_ptr<PGresult, void (*)(PGresult*)>;

Answer ask(PGconn* connection, const std::string& script) {
    Answer answer{PQexec(connection, script.c_str()), PQclear};
    if (PQresultStatus(answer.get()) == PGRES_FATAL_ERROR) {
        const char* sqlstate = PQresultErrorField(answer.get(), PG_DIAG_SQLSTATE);
        throw std::runtime_error{std::string{sqlstate == nullptr ? "08006" : sqlstate} + " " +
                                 PQerrorMessage(connection) + "in: " + script.substr(0, 500)};
    }
    return answer;
}

Value cell_of(const Answer& answer, int row, int column) {
    return PQgetisnull(answer.get(), row, column) != 0 ? Value{} : Value{PQgetvalue(answer.get(), row, column)};
}

}  // namespace

PlainConnection::PlainConnection(const std::string& url) : connection_{PQconnectdb(url.c_str()), PQfinish} {
    if (PQstatus(connection_.get()) != CONNECTION_OK) {
        throw std::runtime_error{PQerrorMessage(connection_.get())};
    }
    run("SET client_min_messages = error; SET client_encoding = 'UTF8'; SET DateStyle = ISO; SET TimeZone = UTC");
}

void PlainConnection::run(const std::string& script) {
    ask(connection_.get(), script);
}

Value PlainConnection::first_cell(const std::string& query) {
    const Answer answer = ask(connection_.get(), query);
    if (PQntuples(answer.get()) == 0) {
        throw std::runtime_error{"No row came from: " + query};
    }
    return cell_of(answer, 0, 0);
}

std::vector<std::string> PlainConnection::rows(const std::string& query) {
    const Answer answer = ask(connection_.get(), query);
    std::vector<std::string> lines;
    for (int row = 0; row < PQntuples(answer.get()); ++row) {
        std::string& line = lines.emplace_back();
        for (int column = 0; column < PQnfields(answer.get()); ++column) {
            line += (column == 0 ? "" : "|") + cell_of(answer, row, column).value_or("NULL");
        }
    }
    return lines;
}

}  // namespace holdfast::testing
