#include "office.hpp"
#include "shown.hpp"

namespace holdfast::testing::office {
namespace {

template <class T>
std::vector<int> ids_of(const std::vector<T>& objects) {
    std::vector<int> ids;
    ids.reserve(objects.size());
    for (const T& object : objects) {
        ids.push_back(object.id);
    }
    return ids;
}

}  // namespace

TEST_CASE_FIXTURE(Office, "a path goes through references, and gives NULL where one leads nowhere") {
    const auto payer = field(&Order::payer_id, &Customer::name);
    CHECK(shown(db, all, id, buyer, payer, region) ==
          Shown{"1|Cleo|Ada|North", "2|Ada|NULL|South", "3|Cleo|Cleo|North", "4|Bo|NULL|NULL"});
    CHECK(ids_of(db.select<Order>(region != "North")) == std::vector{2, 4});
    CHECK(ids_of(db.select<Order>(field(&Order::customer_id, &Customer::parent_id, &Customer::name) == "Cleo")) ==
          std::vector{2, 4});
    CHECK(ids_of(db.select<Order>(any(&Order::lines, field(&Line::product, &Product::name).like("An%")))) ==
          std::vector{1, 3});
    CHECK(db.sum<Order>(&Line::quantity, buyer.in({"Cleo", "Bo"})) == 13);
    CHECK(shown(db, Query<Customer>{}, field(&Customer::markets, &Region::name), count()) ==
          Shown{"North|1", "South|2"});
}

TEST_CASE_FIXTURE(Office, "pages that are sorted by a path follow each other, across ties and NULLs") {
    const auto payer = field(&Order::payer_id, &Customer::name);
    for (const Sorting<Order>& by : {region.ascending(), region.descending(), payer.ascending(), payer.descending()}) {
        Query<Order> query;
        const std::vector<int> whole = ids_of(db.select(query.order_by(by)));
        std::vector<int> paged;
        for (auto page = db.select(query.limit(1)); !page.empty(); page = db.select(query.after(page.back()))) {
            paged.push_back(page.front().id);
        }
        CHECK(paged == whole);
    }
    CHECK(ids_of(db.select(all.order_by(buyer.ascending()))) == std::vector{2, 4, 1, 3});
    CHECK(shown(db, all.after_row("Cleo", 1), id) == Shown{"3"});
    CHECK_CONTAINS(thrown<UsageError>([&] { shown(db, all.after_row("Cleo"), id); }).what(), "has 2 criteria");
}

TEST_CASE_FIXTURE(Office, "a list is grouped by its plain fields, and sums over two collections stay apart") {
    const auto paid = sum(field(&Payment::amount));
    CHECK(shown(db, all, buyer, count(), sum(amount), paid) ==
          Shown{"Ada|1|10.00|0", "Bo|1|0|7.00", "Cleo|2|320.00|140.00"});
    CHECK(shown(db, all, id, buyer, sum(amount) - paid) ==
          Shown{"1|Cleo|0.00", "2|Ada|10.00", "3|Cleo|180.00", "4|Bo|-7.00"});
    CHECK(shown(db, all, id, count(), paid) == Shown{"1|1|140.00", "2|1|0", "3|1|0", "4|1|7.00"});
    CHECK(shown(db, all, product, count_distinct(buyer), max(field(&Order::urgent)), min(field(&Line::price))) ==
          Shown{"Anchor|1|t|90.00", "Rope|2|t|4.00"});
    CHECK(shown(db, all, count(field(&Order::note)), count_distinct(product), avg(field(&Line::quantity))) ==
          Shown{"2|2|3.7500000000000000"});
    CHECK(shown(db, id > 9, count(), paid, max(buyer)) == Shown{"0|0|NULL"});
    CHECK(shown(db, product == "Rope", buyer, sum(2 * amount)) == Shown{"Ada|20.00", "Cleo|80.00"});
    CHECK(shown(db, id == 1, id, product) == Shown{"1|Anchor", "1|Rope"});
}

TEST_CASE_FIXTURE(Office, "groups can be tested, sorted and paged by their aggregates") {
    all.having(sum(amount) > 5 && buyer != "Eve").order_by(sum(amount).descending());
    CHECK(shown(db, all, buyer, count()) == Shown{"Cleo|2", "Ada|1"});
    CHECK(shown(db, all, id) == Shown{"3", "1", "2"});
    CHECK(ids_of(db.select(all)) == std::vector{3, 1, 2});
    CHECK(shown(db, all.after_row(Decimal{320}, "Cleo"), buyer, count()) == Shown{"Ada|1"});
    CHECK(ids_of(db.select<Order>(sum(amount) > sum(field(&Payment::amount)))) == std::vector{2, 3});
}

TEST_CASE_FIXTURE(Office, "days, months and years begin in the stated time zone") {
    const auto placed = field(&Order::placed);
    CHECK(shown(db, all, placed.month("UTC"), count()) == Shown{"2024-01-01|1", "2024-02-01|2", "2025-03-01|1"});
    CHECK(shown(db, all, placed.month("Europe/Oslo"), count()) == Shown{"2024-02-01|3", "2025-03-01|1"});
    CHECK(shown(db, id == 1, placed.day("Europe/Oslo"), placed.year("UTC")) == Shown{"2024-02-01|2024-01-01"});
    CHECK(shown(db, id < 4, max(placed.day("UTC")) - min(placed.day("UTC"))) == Shown{"11"});
}

TEST_CASE_FIXTURE(Office, "a page comes with the number of rows on all pages, also past the end") {
    const auto page = db.page<Cells<int>>(all.offset(1).limit(2), id);
    REQUIRE(page.rows.size() == 2);
    CHECK(page.rows.front().a == 2);
    CHECK(page.total == 4);
    CHECK(db.count(all.offset(3)) == 1);
    const auto groups = db.page<Cells<std::string, std::int64_t>>(all, buyer, count());
    CHECK(groups.rows.empty());
    CHECK(groups.total == 3);
}

TEST_CASE_FIXTURE(Office, "fields compare with each other, and NULL equals only NULL") {
    CHECK(shown(db, field(&Order::payer_id) != field(&Order::customer_id), id) == Shown{"1", "2", "4"});
    CHECK(shown(db, region == field(&Order::payer_id, &Customer::region_id, &Region::name), id) == Shown{"3", "4"});
    CHECK(shown(db, any(&Order::lines, field(&Line::price) < field(&Line::product, &Product::price)), id) ==
          Shown{"1", "3"});
}

TEST_CASE_FIXTURE(Office, "referenced_by looks at roots, and at children with what holds them") {
    const auto late = field(&Order::id) > 1;
    CHECK(ids_of(db.select<Customer>(!referenced_by<Customer>(&Order::customer_id))) == std::vector{4});
    CHECK(ids_of(db.select<Customer>(referenced_by<Customer>(&Order::payer_id, late))) == std::vector{1});
    const auto code = field(&Product::code);
    CHECK(shown(db, !referenced_by<Product>(&Line::product, buyer == "Ada"), code) == Shown{"a", "s"});
    CHECK(shown(db, referenced_by<Product>(&Line::product, field(&Line::quantity) > 5), code) == Shown{"r"});
}

TEST_CASE_FIXTURE(Office, "a condition in SQL binds its values, and leaves quoted dollars alone") {
    const auto note = field(&Order::note);
    const auto about =
        sql_condition<Order>("to_tsvector('english', $1) @@ plainto_tsquery('english', $2)", note, "rope");
    CHECK(shown(db, about, id) == Shown{"1", "3"});
    CHECK(shown(db, !about, id) == Shown{"2", "4"});
    CHECK(shown(db, sql_condition<Order>(R"($2 IN ($1, '$3', E'\'$4', $x$ $5 $x$, 'Bo') -- $6's)", "' OR true", buyer),
                id) == Shown{"4"});
    CHECK_THROWS_AS(sql_condition<Order>("$1 = $2", 1), UsageError);
    CHECK_THROWS_AS(sql_condition<Order>("true", 1), UsageError);
    CHECK_THROWS_AS(sql_condition<Order>("true) OR (true"), UsageError);
}

TEST_CASE_FIXTURE(Office, "a keyless view is listed in a fixed order, and refuses what needs a key") {
    Query<Sale> sales;
    const auto quantity = field(&Sale::quantity);
    CHECK(shown(db, sales, field(&Sale::product), quantity) == Shown{R"("a"|1)", R"("a"|2)", R"("r"|2)", R"("r"|10)"});
    CHECK(shown(db, sales, field(&Sale::customer_id, &Customer::name), sum(quantity)) == Shown{"Ada|2", "Cleo|13"});
    CHECK(db.select<Sale>(quantity == 2).size() == 2);
    CHECK(db.count<Customer>(referenced_by<Customer>(&Sale::customer_id)) == 2);
    auto tx = db.begin("ada");
    CHECK_CONTAINS(thrown<UsageError>([&] { db.find<Sale>(1); }).what(), "keyless");
    CHECK_CONTAINS(thrown<UsageError>([&] { tx.select(sales); }).what(), "keyless");
    CHECK_CONTAINS(thrown<UsageError>([&] { db.select(sales.after({})); }).what(), "keyless");
}

TEST_CASE_FIXTURE(Office, "a list streams in order") {
    server.run("INSERT INTO orders SELECT n, 2, NULL, now() FROM generate_series(5, 2500) n");
    int last = 0;
    db.stream_list<Cells<int, std::string>>(
        all, [&](const auto& row) { last += row.a == last + 1 ? 1 : 0; }, id, buyer);
    CHECK(last == 2500);
}

TEST_CASE_FIXTURE(Office, "a query that has no one answer is refused, with the reason") {
    const auto refusal = [&](const Query<Order>& query, const auto&... fields) {
        return std::string{thrown<UsageError>([&] { shown(db, query, fields...); }).what()};
    };
    CHECK_CONTAINS(refusal(all, field(&Order::note, &Product::name)), "no reference from note to");
    CHECK_CONTAINS(refusal(referenced_by<Order>(&Customer::parent_id), id), "no reference to it");
    CHECK_CONTAINS(refusal(all, product, field(&Payment::amount)), "multiply each other");
    CHECK_CONTAINS(refusal(all, product, sum(field(&Payment::amount))), "more than once");
    CHECK_CONTAINS(refusal(count() > 1, buyer), "having()");
    CHECK_CONTAINS(refusal(all.order_by(id.ascending()), buyer, count()), "only by its own fields");
    CHECK_CONTAINS(thrown<UsageError>([&] { db.select<Order>(product == "Rope"); }).what(), "any()");
    CHECK_THROWS_AS(db.list<Cells<std::string>>(all, region), ValueError);
}

}  // namespace holdfast::testing::office
