#pragma once

#include <holdfast/holdfast.hpp>
#include <holdfast/testing/plain_connection.hpp>

#include <functional>

namespace holdfast::testing {

template <class... M>
struct Cells;
template <class A>
struct Cells<A> {
    A a;
    std::vector<Value> values() const { return {to_value(a)}; }
};
template <class A, class B>
struct Cells<A, B> {
    A a;
    B b;
    std::vector<Value> values() const { return {to_value(a), to_value(b)}; }
};
template <class A, class B, class C>
struct Cells<A, B, C> {
    A a;
    B b;
    C c;
    std::vector<Value> values() const { return {to_value(a), to_value(b), to_value(c)}; }
};
template <class A, class B, class C, class D>
struct Cells<A, B, C, D> {
    A a;
    B b;
    C c;
    D d;
    std::vector<Value> values() const { return {to_value(a), to_value(b), to_value(c), to_value(d)}; }
};

using Shown = std::vector<std::string>;

/// A list's rows, as `PlainConnection::rows` gives those of SQL.
template <class Source, class Which, class... T, class... M>
Shown shown(Source& source, const Which& query, const Field<T, M>&... fields) {
    Shown lines;
    for (const auto& row : source.template list<Cells<std::optional<detail::Plain<M>>...>>(query, fields...)) {
        std::string line;
        for (const Value& value : row.values()) {
            line += '|' + value.value_or("NULL");
        }
        lines.push_back(line.substr(1));
    }
    return lines;
}

using Ask = std::function<void(BusinessTransaction&)>;

/// The tables whose gates a commit closes after it has asked.
inline std::string closed_tables(const Database& db, PlainConnection& server, const Ask& ask) {
    auto tx = db.begin("ada");
    ask(tx);
    std::string closed;
    tx.during_commit([&](SystemTransaction&) {
        closed = server.value(
            "SELECT coalesce(string_agg(relname, ' ' ORDER BY relname), '') FROM pg_locks JOIN pg_class c ON c.oid = "
            "objid WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' AND relnamespace = 'public'::regnamespace");
    });
    tx.commit();
    return closed;
}

}  // namespace holdfast::testing
