#pragma once

#include "query/queries.hpp"
#include "query/routes.hpp"

#include <deque>
#include <span>
#include <string>
#include <vector>

namespace holdfast::detail {

/// What all the SELECTs of one statement share.
struct QueryBuild {
    Statement* statement;
    std::vector<JoinedRoot>* joined = nullptr;  ///< Filled in, if it is wanted.
    Sight sight = Sight::live;                  ///< Of the root.
};

/// Why a query reads a table.
enum class Reading { root, child, path, referrer };

/// The FROM item for a table's rows. All the tables of a query come from here.
std::string query_rows(QueryBuild& build, const Table& table, std::string_view alias, Reading why,
                       const Predicate& known = {});

/// The FROM clause of one SELECT, which grows by a join for each route that is asked for.
class Joins {
public:
    struct Row {
        const Table* table;
        std::string alias;
        Route route{};
        Predicate known{};  ///< As in `JoinedRoot`, and only if those are wanted.
        bool required = false;
        std::string join{};
        Columns levels{};  ///< Those that it is joined for; see `stack`.
    };

    /// Of a query's root, `t`. The caller has to apply `condition`, here and below.
    Joins(QueryBuild& build, const Table& root, const Predicate& condition);

    /// Of a subquery over the rows that `hop` leads to from `from`. If `outer` is given, routes are still its routes.
    Joins(QueryBuild& build, const Row& from, const Hop& hop, std::string alias, const Predicate& condition,
          Joins* outer = nullptr);

    const Row& first() const { return rows_.front(); }
    QueryBuild& build() const { return *build_; }

    /// Throws `UsageError` if the route leads through children that have not been joined by one of the next two.
    const Row& reach(std::span<const Hop> route);

    /// Gives the SELECT a row for each row at the end of `route`, and none where there is none.
    void require(const Route& route);

    /// Adds the rows of these children. With several, each row of the SELECT has those of one, which `level_is` tells,
    /// so that they add up and do not multiply.
    void stack(const std::vector<Route>& levels);
    std::string level_is(std::size_t level) const;

    /// How many hops of the route lead to rows that the SELECT has one of at a time.
    std::size_t single_part(const Route& route) const;

    /// `FROM ... WHERE condition`. Call it last.
    std::string from_where(const std::string& condition) const;

private:
    Row& join(std::span<const Hop> route, bool may_multiply);

    QueryBuild* build_;
    Joins* outer_ = nullptr;
    Reading start_ = Reading::root;
    std::deque<Row> rows_;
    std::string correlation_;
    std::size_t levels_ = 0;
};

}  // namespace holdfast::detail
