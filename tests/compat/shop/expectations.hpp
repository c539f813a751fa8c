#pragma once

// What the tests compare with: Holdfast's reports as sorted lines, which leaves their order free.

#include "shop.hpp"

#include <holdfast/testing/test.hpp>

#include <algorithm>

namespace shop {

using namespace holdfast;
using namespace std::chrono_literals;
using testing::thrown;

using Lines = std::vector<std::string>;

inline Lines sorted(Lines lines) {
    std::sort(lines.begin(), lines.end());
    return lines;
}

template <class Enum>
std::string name_of(Enum value, std::initializer_list<std::pair<Enum, const char*>> names) {
    for (const auto& [named, name] : names) {
        if (named == value) {
            return name;
        }
    }
    return "unknown";
}

inline std::string described(const Written& one) {
    using Action = Written::Action;
    return name_of(one.action, {{Action::added, "added"}, {Action::changed, "changed"}, {Action::removed, "removed"}}) +
           " " + one.table + " " + one.key;
}

inline std::string described(const Stale& one) {
    using Kind = Stale::Kind;
    return name_of(one.kind, {{Kind::changed, "changed"},
                              {Kind::removed, "removed"},
                              {Kind::appeared, "appeared"},
                              {Kind::query, "query"}}) +
           " " + one.table + " " + one.key;
}

inline std::string described(const Clash& one) {
    using Kind = Clash::Kind;
    return name_of(one.kind, {{Kind::field, "field"},
                              {Kind::row, "row"},
                              {Kind::order, "order"},
                              {Kind::stale_read, "stale_read"},
                              {Kind::stale_query, "stale_query"},
                              {Kind::dropped_column, "dropped_column"}}) +
           " " + one.table + " " + one.key;
}

inline std::string described(const Lock& one) {
    return (one.mode == LockMode::shared ? "shared " : "exclusive ") + one.resource + " " + one.user;
}

template <class Report>
Lines described(const std::vector<Report>& reports) {
    Lines lines;
    for (const Report& report : reports) {
        lines.push_back(described(report));
    }
    return sorted(std::move(lines));
}

/// With a key appended, it gives `varied_specimen` for a row that `vary` has changed.
inline const std::string select_specimen =
    "SELECT concat_ws('|', flag, small, single, wide, money, words, bytes, uuid, json, day, time, wall, "
    "instant AT TIME ZONE 'UTC', span, mood, list, \"nothing\") FROM specimens WHERE id = ";

inline const std::string varied_specimen =
    "f|300|1.5000001e+10|0.3333333333333333|-0.500|tab\tand 'é'|\\x015c|01020300-0000-0000-0000-000000000000|"
    R"({"y": 1.0, "z": null}|2024-02-29|01:30:00.000005|infinity|2024-02-29 00:00:01.5|-1 mons +2 days 00:00:03|sad|)"
    R"({"NULL",NULL,"{,}"}|5)";

}  // namespace shop
