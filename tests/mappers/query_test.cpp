#include "site.hpp"

#include <holdfast/testing/value_generators.hpp>

#include <algorithm>
#include <numeric>

namespace holdfast::testing::queries {

using namespace std::chrono_literals;
using Ids = std::vector<int>;

struct Crew {
    std::string name{};
    int age{};
};

struct Boat {
    int id{};
    std::string name{};
    std::optional<int> berth{};
    Decimal price{};
    double length{};
    Date built{};
    bool afloat{};
    std::vector<Crew> crew{};
    std::vector<std::string> flags{};
    int unmapped{};
};

Site harbour(Route route) {
    Model model;
    model.entity<Boat>("boats")
        .key(&Boat::id, "id")
        .column(&Boat::name, "name")
        .column(&Boat::berth, "berth")
        .column(&Boat::price, "price")
        .column(&Boat::length, "length")
        .column(&Boat::built, "built")
        .column(&Boat::afloat, "afloat")
        .children(&Boat::crew, "crew", "boat",
                  [](auto& crew) { crew.key(&Crew::name, "name").column(&Crew::age, "age"); })
        .links(&Boat::flags, "flags", "boat", "flag");
    return {R"(
        CREATE TABLE boats (id int PRIMARY KEY, name text, berth smallint, price numeric(8,2), length float8,
                            built date, afloat boolean);
        CREATE TABLE crew (boat int, name text, age int, PRIMARY KEY (boat, name));
        CREATE TABLE flags (boat int, flag text, PRIMARY KEY (boat, flag));
        INSERT INTO boats VALUES (3, 'a_b\c', NULL, 30, 0.3, '2010-01-01', true), (1, 'Alba', 1, 10.5, 0.1, '1990-01-01', true),
            (2, '100% it''s', 2, 20, 0.2, '2000-01-01', false), (4, 'alba ii', 2, 40, 0.4, '2020-01-01', true);
        INSERT INTO crew VALUES (1, 'ann', 17), (1, 'bo', 40), (2, 'cy', 50);
        INSERT INTO flags VALUES (1, 'NO'), (3, 'NO'), (3, 'SE'))",
            model, route};
}

/// The boats found, which a business transaction must also find, and find again at its commit.
Ids found(const Site& site, const Query<Boat>& query) {
    Ids ids = each(site.db.select(query), &Boat::id);
    site.store([&](BusinessTransaction& tx) {
        CHECK(each(tx.select(query), &Boat::id) == ids);
        CHECK(tx.count(query) == std::ssize(ids));
    });
    return ids;
}

const auto berth = field(&Boat::berth);
const auto boat_name = field(&Boat::name);

TEST_CASE("comparisons take values of the member's type") {
    const Site site = harbour(each_route());
    CHECK(found(site, {}) == Ids{1, 2, 3, 4});
    CHECK(found(site, boat_name == "100% it's") == Ids{2});
    CHECK(found(site, field(&Boat::price) < 20) == Ids{1});
    CHECK(found(site, field(&Boat::price) <= Decimal{"20.001"}) == Ids{1, 2});
    CHECK(found(site, field(&Boat::length) > 0.3) == Ids{4});
    CHECK(found(site, field(&Boat::built) >= 2010y / 1 / 1) == Ids{3, 4});
    CHECK(found(site, field(&Boat::afloat) == false) == Ids{2});
    CHECK(found(site, berth < 100'000) == Ids{1, 2, 4});
    CHECK(found(site, (berth == 1 || berth == 2) && field(&Boat::afloat) == true) == Ids{1, 4});
}

TEST_CASE("a condition and its negation divide the rows between them, NULLs included") {
    const Site site = harbour(each_route());
    CHECK(found(site, berth.is_null()) == Ids{3});
    CHECK(found(site, berth.is_not_null()) == Ids{1, 2, 4});
    CHECK(found(site, berth == std::optional<int>{}) == Ids{3});
    CHECK(found(site, berth != 2) == Ids{1, 3});
    CHECK(found(site, !(berth > 1)) == Ids{1, 3});
    CHECK(found(site, !!(berth > 1)) == Ids{2, 4});
    CHECK(found(site, berth < std::optional<int>{}).empty());
    CHECK(found(site, !(berth == 1 || berth == 7)) == Ids{2, 3, 4});
}

TEST_CASE("a list may be empty, hold NULL, or be longer than a statement has parameters") {
    const Site site = harbour(each_route());
    CHECK(found(site, berth.in(Ids{})).empty());
    CHECK(found(site, !berth.in(Ids{})).size() == 4);
    CHECK(found(site, berth.in({1, std::nullopt})) == Ids{1, 3});
    CHECK(found(site, !berth.in({1})) == Ids{2, 3, 4});
    CHECK(found(site, boat_name.in({"a_b\\c", "NULL", "x,y"})) == Ids{3});
    Ids many(70'000);
    std::iota(many.begin(), many.end(), 3);
    CHECK(site.db.count<Boat>(field(&Boat::id).in(many)) == 2);
}

TEST_CASE("like has wildcards, and contains has none") {
    const Site site = harbour(each_route());
    CHECK(found(site, boat_name.like("_lba%")) == Ids{1, 4});
    CHECK(found(site, boat_name.like("alba")).empty());
    CHECK(found(site, boat_name.ilike("alba")) == Ids{1});
    CHECK(found(site, boat_name.contains("%")) == Ids{2});
    CHECK(found(site, boat_name.contains("_")) == Ids{3});
    CHECK(found(site, boat_name.contains("\\")) == Ids{3});
    CHECK(found(site, boat_name.contains("Alb")) == Ids{1});
    CHECK(found(site, boat_name.icontains("ALB")) == Ids{1, 4});
}

TEST_CASE("a condition on children picks whole aggregates") {
    const Site site = harbour(each_route());
    const Condition<Crew> adult = field(&Crew::age) >= 18;
    CHECK(found(site, any(&Boat::crew, adult)) == Ids{1, 2});
    CHECK(found(site, !any(&Boat::crew)) == Ids{3, 4});
    CHECK(found(site, any(&Boat::crew) && !any(&Boat::crew, !adult)) == Ids{2});
    CHECK(found(site, has(&Boat::flags, "NO") && !has(&Boat::flags, "SE")) == Ids{1});
    CHECK(site.db.select<Boat>(any(&Boat::crew, !adult)).at(0).crew.size() == 2);
}

TEST_CASE("NULL sorts last, the key breaks ties, and a limit counts roots") {
    const Site site = harbour(each_route());
    CHECK(found(site, Query<Boat>{}.order_by(berth.ascending())) == Ids{1, 2, 4, 3});
    CHECK(found(site, Query<Boat>{}.order_by(berth.descending())) == Ids{3, 2, 4, 1});
    CHECK(found(site, Query<Boat>{}.order_by(berth.descending()).order_by(field(&Boat::price).descending()).limit(2)) ==
          Ids{3, 4});
    CHECK(found(site, Query<Boat>{}.after({.id = 2}).limit(1)) == Ids{3});
    CHECK(found(site, Query<Boat>{}.limit(0)).empty());
    CHECK(site.db.select(Query<Boat>{}.limit(1)).at(0).crew.size() == 2);
}

TEST_CASE("sums, least and greatest values are computed by the server, over roots or children") {
    const Site site = harbour(each_route());
    const auto compute = [](auto& from) {
        const Query<Boat> none = berth == 9;
        CHECK(from.sum(&Boat::price).str() == "100.50");
        CHECK(from.sum(&Boat::berth) == 5);
        CHECK(from.sum(&Boat::length, berth < 3) == 0.1 + 0.2 + 0.4);
        CHECK(from.sum(&Boat::price, Query<Boat>{}.order_by(berth.descending()).limit(2)) == Decimal{50});
        CHECK(from.template sum<Boat>(&Crew::age, berth == 1) == 57);
        CHECK(from.template max<Boat>(&Crew::name) == "cy");
        CHECK(from.min(&Boat::built) == Date{1990y / 1 / 1});
        CHECK(from.max(&Boat::berth) == 2);
        CHECK(from.min(&Boat::afloat) == false);
        CHECK(from.sum(&Boat::price, none) == Decimal{});
        CHECK_FALSE(from.max(&Boat::price, none));
    };
    compute(site.db);
    site.store(compute);
}

TEST_CASE("a query's answer is checked at the commit") {
    const Site site = harbour(each_route());
    const std::vector<Work> questions{
        [](BusinessTransaction& tx) { tx.select<Boat>(any(&Boat::crew, field(&Crew::age) > 60)); },
        [](BusinessTransaction& tx) { tx.count<Boat>(!any(&Boat::crew)); },
        [](BusinessTransaction& tx) { tx.sum<Boat>(&Crew::age); },
        [](BusinessTransaction& tx) { tx.max<Boat>(&Crew::age, berth.is_null()); },
    };
    std::vector<BusinessTransaction> asked;
    asked.reserve(questions.size());
    for (const Work& question : questions) {
        asked.push_back(site.stage(question));
    }
    site.store([](BusinessTransaction& tx) { tx.edit<Boat>(3).crew.push_back({"di", 70}); });
    for (BusinessTransaction& tx : asked) {
        CHECK(thrown<Conflict>([&] { tx.commit(); }).stale().at(0).kind == Stale::Kind::query);
    }
}

TEST_CASE("find may come back empty, read may not, and what is not mapped cannot be asked") {
    const Site site = harbour(Route::direct);
    CHECK(site.db.find<Boat>(1).value().name == "Alba");
    CHECK_FALSE(site.db.find<Boat>(9));
    CHECK_FALSE(site.db.find<Boat>(std::optional<int>{}));
    CHECK_CONTAINS(thrown<NotFound>([&] { site.db.read<Boat>(9); }).what(), "boats 9");
    CHECK(thrown<ValueError>([&] { site.db.find<Boat>("nine"); }).facts().column == "id");
    CHECK_CONTAINS(thrown<UsageError>([&] { site.db.count<Boat>(field(&Boat::unmapped) == 1); }).what(), "not mapped");
    CHECK_CONTAINS(thrown<UsageError>([&] { site.db.select<Crew>(); }).what(), "through its root");
}

struct Point {
    int id{};
    std::optional<int> x{};
    std::optional<int> y{};
    std::optional<int> z{};
    std::vector<int> marks{};
};

TEST_CASE("pages in any order join up to the same list as a sort in memory") {
    Model model;
    model.entity<Point>("points")
        .key(&Point::id, "id")
        .column(&Point::x, "x")
        .column(&Point::y, "y")
        .column(&Point::z, "z")
        .links(&Point::marks, "marks", "point", "mark");
    Site site{
        "CREATE TABLE points (id int PRIMARY KEY, x int, y int, z int NOT NULL);"
        "CREATE TABLE marks (point int, mark int, PRIMARY KEY (point, mark));"
        "INSERT INTO points SELECT n * 7 % 37, nullif(n % 3, 1), nullif(n / 3 % 3, 0), n / 9 % 2"
        "    FROM generate_series(1, 36) n;"
        "INSERT INTO marks SELECT id, generate_series(1, id % 3) FROM points",
        model, Route::direct};
    const std::vector<Point> points = site.db.select<Point>();
    const auto pages_join_up = [&] {
        Query<Point> query;
        std::vector<std::pair<std::optional<int> Point::*, bool>> order(any_index(4));
        for (auto& [member, descending] : order) {
            member = std::array{&Point::x, &Point::y, &Point::z}.at(any_index(3));
            descending = any_index(2) == 0;
            query.order_by(descending ? field(member).descending() : field(member).ascending());
        }
        const auto rank = [&](const Point& point) {
            Ids ranks;
            for (const auto& [member, descending] : order) {
                ranks.push_back((point.*member).value_or(99) * (descending ? -1 : 1));
            }
            return std::pair{ranks, point.id};
        };
        std::vector<Point> sorted = points;
        std::sort(sorted.begin(), sorted.end(), [&](const Point& a, const Point& b) { return rank(a) < rank(b); });

        Ids paged;
        query.limit(1 + any_index(9));
        for (auto page = site.db.select(query); !page.empty() && paged.size() <= points.size();
             page = site.db.select(query.after(page.back()))) {
            for (const Point& point : page) {
                paged.push_back(point.id);
            }
        }
        require_same(to_value(paged), to_value(each(sorted, &Point::id)));
    };
    CHECK(counterexample(pages_join_up, 60) == "");
}

}  // namespace holdfast::testing::queries
