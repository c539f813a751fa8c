#include "query/joins.hpp"

#include "sql/terms.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace holdfast::detail {
namespace {

/// `start` is why the SELECT reads its first table.
Reading reading_by(const Hop& hop, Reading start) {
    switch (hop.kind) {
        case Hop::Kind::reference:
            return Reading::path;
        case Hop::Kind::referrer:
            return Reading::referrer;
        case Hop::Kind::parent:  // inside `any`, it is a row that the query has already let through
            return start == Reading::referrer ? start : Reading::path;
        default:
            return Reading::child;
    }
}

std::string passage_sql(Statement& statement, const Joins::Row& from, const Hop& hop, const Passage& passage,
                        std::string_view alias) {
    Terms own = column_terms(*from.table, passage.own, from.alias);
    for (std::size_t part = 0; part < hop.key.size(); ++part) {
        own.at(part) = add_parameter(statement, hop.key[part], from.table->columns[passage.own.at(part)]);
    }
    return columns_equal(*passage.table, passage.reached, alias, own);
}

/// Adds what `known` tells of the columns on the far side of a passage, which equal those on the near side.
void carry_over(const Table& from, const Predicate& known, const Passage& passage, Predicate& carried) {
    if (known.test == Test::all_of) {
        for (const Predicate& operand : known.operands) {
            carry_over(from, operand, passage, carried);
        }
        return;
    }
    for (std::size_t part = 0; part < passage.own.size(); ++part) {
        const Column& own = from.columns[passage.own[part]];
        const Column& reached = passage.table->columns[passage.reached[part]];
        const bool alike = own.kind == reached.kind && own.kind != Kind::other && own.catalog.deterministic &&
                           reached.catalog.deterministic;
        if (alike && known.name == own.name && (known.test == Test::equal || known.test == Test::one_of)) {
            carried.operands.push_back({.test = known.test, .name = reached.name, .values = known.values});
        }
    }
}

Predicate known_beyond(const QueryBuild& build, const Joins::Row& from, const Hop& hop, const Passage& passage,
                       const Predicate& condition) {
    Predicate known;
    if (build.joined == nullptr) {
        return known;
    }
    Predicate given;
    for (std::size_t part = 0; part < hop.key.size(); ++part) {
        given.operands.push_back(
            {.test = Test::equal, .name = from.table->columns[passage.own.at(part)].name, .values = {hop.key[part]}});
    }
    known.operands.push_back(condition);
    carry_over(*from.table, hop.key.empty() ? from.known : given, passage, known);
    return known;
}

/// Equal links count as one.
std::string distinct_rows(QueryBuild& build, const Joins::Row& row, Reading why) {
    const Table& table = *row.table;
    const std::string rows = query_rows(build, table, row.alias, why, row.known);
    return table.may_repeat ? fmt::format("(SELECT DISTINCT {} FROM {}) {}",
                                          column_list(table, all_columns(table), row.alias), rows, row.alias)
                            : rows;
}

}  // namespace

std::string query_rows(QueryBuild& build, const Table& table, std::string_view alias, Reading why,
                       const Predicate& known) {
    // A child is held still by its root's gates, and is always joined to its root.
    if (build.joined != nullptr && &table == table.root && why != Reading::root) {
        build.joined->push_back({&table, known});
    }
    // An old reference still leads to its deleted row, but a deleted row refers to nothing.
    return row_source(table, alias,
                      why == Reading::root   ? build.sight
                      : why == Reading::path ? Sight::all
                                             : Sight::live);
}

Joins::Joins(QueryBuild& build, const Table& root, const Predicate& condition) : build_{&build} {
    rows_.push_back({.table = &root,
                     .alias = "t",
                     .known = build.joined != nullptr ? condition : Predicate{},
                     .join = query_rows(build, root, "t", Reading::root)});
}

Joins::Joins(QueryBuild& build, const Row& from, const Hop& hop, std::string alias, const Predicate& condition,
             Joins* outer)
    : build_{&build}, outer_{outer}, start_{reading_by(hop, Reading::root)} {
    const Passage passage = passage_of(*from.table, hop);
    correlation_ = passage_sql(*build.statement, from, hop, passage, alias) + " AND ";
    Row& row = rows_.emplace_back(
        Row{passage.table, std::move(alias), {}, known_beyond(build, from, hop, passage, condition)});
    if (outer != nullptr) {
        row.route = from.route;
        row.route.push_back(hop);
    }
    row.join = distinct_rows(build, row, start_);
    if (hop.kind == Hop::Kind::referrer) {
        // A child refers to something only while its aggregate is there to be seen.
        require(route_to_root(*row.table));
    }
}

Joins::Row& Joins::join(std::span<const Hop> route, bool may_multiply) {
    for (Row& row : rows_) {
        if (std::ranges::equal(row.route, route)) {
            return row;
        }
    }
    const Route& start = first().route;
    if (route.size() < start.size() || !std::equal(start.begin(), start.end(), route.begin())) {
        return outer_->join(route, false);
    }
    const Row& from = join(route.first(route.size() - 1), may_multiply);
    const Hop& hop = route.back();
    if (hop.kind == Hop::Kind::children && !may_multiply) {
        refuse_query(*from.table,
                     fmt::format("a row of it has many of {}. Test them with any(), or sum or count them.", hop.table));
    }
    const Passage passage = passage_of(*from.table, hop);
    Row row{passage.table,
            first().alias + std::to_string(rows_.size()),
            {route.begin(), route.end()},
            known_beyond(*build_, from, hop, passage, {})};
    row.join = distinct_rows(*build_, row, reading_by(hop, start_));
    row.join.append(" ON ").append(passage_sql(*build_->statement, from, hop, passage, row.alias));
    return rows_.emplace_back(std::move(row));
}

const Joins::Row& Joins::reach(std::span<const Hop> route) {
    return join(route, false);
}

void Joins::require(const Route& route) {
    for (std::size_t length = first().route.size() + 1; length <= route.size(); ++length) {
        join(std::span{route}.first(length), true).required = true;
    }
}

void Joins::stack(const std::vector<Route>& levels) {
    levels_ = levels.size();
    for (std::size_t level = 0; level < levels.size(); ++level) {
        for (std::size_t length = 1; length <= levels[level].size(); ++length) {
            Row& row = join(std::span{levels[level]}.first(length), true);
            if (levels_ > 1 && !row.required && row.route.back().kind == Hop::Kind::children) {
                row.levels.push_back(level);
            }
        }
    }
}

std::string Joins::level_is(std::size_t level) const {
    return levels_ > 1 ? fmt::format("k.n = {}", level) : "";
}

std::size_t Joins::single_part(const Route& route) const {
    for (std::size_t length = 0; length < route.size(); ++length) {
        const auto is_there = [&](const Row& row) {
            return row.required && std::ranges::equal(row.route, std::span{route}.first(length + 1));
        };
        if (route[length].kind == Hop::Kind::children && std::ranges::none_of(rows_, is_there)) {
            return length;
        }
    }
    return route.size();
}

std::string Joins::from_where(const std::string& condition) const {
    std::string text = "FROM " + first().join;
    if (levels_ > 1) {
        text += fmt::format(" CROSS JOIN (VALUES ({})) k(n)", fmt::join(first_columns(levels_), "), ("));
    }
    for (auto row = rows_.begin() + 1; row != rows_.end(); ++row) {
        text.append(row->required ? " JOIN " : " LEFT JOIN ").append(row->join);
        if (!row->levels.empty()) {
            text += fmt::format(" AND k.n IN ({})", fmt::join(row->levels, ", "));
        }
    }
    return text.append(" WHERE ").append(correlation_).append(condition);
}

}  // namespace holdfast::detail
