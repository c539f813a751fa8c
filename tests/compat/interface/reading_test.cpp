#include "site.hpp"

#include <holdfast/mappers/scaffold.hpp>
#include <holdfast/unitofwork/guard.hpp>
#include <holdfast/unitofwork/schema.hpp>

namespace shop {

TEST_CASE_FIXTURE(Site, "interface: untracked reads and queries") {
    const Reader& reader = db;
    CHECK(reader.read<Order>(1).lines.at(2).item == "chain");
    CHECK(std::get<Card>(db.read<Payment>(Key{2026, "c"}).means).digits == "5678");
    CHECK(db.read<Currency>("EUR").code == "EUR");
    CHECK(db.find<OrderSize>(1).value().items == 6);
    CHECK_FALSE(db.find<Order>(77));
    const ErrorFacts missing = thrown<NotFound>([&] { db.read<Order>(77); }).facts();
    CHECK(Lines{missing.table, missing.key} == Lines{"orders", "77"});

    const auto codes = [&](const Query<Product>& query) {
        std::string found;
        for (const Product& product : db.select(query)) {
            found += product.code.front();
        }
        return found;
    };
    const Field<Product, Decimal> price = field(&Product::price);
    const auto code = field(&Product::code);
    CHECK(codes(Condition<Product>{}) == "abcrs");
    CHECK(codes(price == 30 || price < 8) == "br");
    CHECK(codes(price != 30 && price <= 30) == "cr");
    CHECK(codes(price >= 30 && !(price > Decimal{"120.5"})) == "ab");
    CHECK(codes(code.in({"rope", "sail"}) && code.in(Lines{"rope"})) == "r");
    CHECK(codes(code.like("a%") || code.ilike("B%") || code.contains("ain") || code.icontains("OP")) == "abcr");
    const Sorting<Product> dearest = price.descending();
    auto page = Query<Product>{}.order_by(dearest).order_by(code.ascending()).limit(2);
    CHECK(codes(page) == "sa");
    CHECK(codes(page.after(db.read<Product>("anchor"))) == "bc");

    CHECK(db.count<Customer>(field(&Customer::address, &Address::city) == "London") == 1);
    CHECK(db.count<Order>(field(&Order::number).is_null()) == 9);
    CHECK(db.count<Order>(field(&Order::number).is_not_null()) == 0);
    CHECK(db.count<Order>(has(&Order::tags, "gift") && any(&Order::lines, field(&Line::item) == "buoy")) == 3);
    CHECK(db.count<Order>(any(&Order::shipping)) == 2);
    CHECK(db.sum(&Product::price, price < 10) == 10);
    CHECK(db.sum<Order>(&Line::quantity) == 54);
    CHECK(db.min(&Product::price) == Decimal{2});
    CHECK(db.max<Order>(&Line::quantity) == 3);

    CHECK(db.import <Order>("martin", std::vector<Order>(2, {.customer_id = 3, .lines = {{}}}), Settings{}) == 2);
    std::size_t lines = 0;
    db.stream<Order>({}, [&](const Order& order) { lines += order.lines.size(); });
    CHECK(lines == 29);

    const Statement tenant{"SELECT current_setting('app.tenant')"};
    CHECK(db.with_settings({{"app.tenant", "1"}}).query(tenant).get<int>() == 1);
    const CommitToken token = db.commit_token();
    CHECK(CommitToken{token.str()} == token);
    CHECK(token <= db.commit_token());
    CHECK(db.seeing(token, {{"app.tenant", "2"}}).query(tenant).get<int>() == 2);
    CHECK(db.transact({}, [&](SystemTransaction& system) {
        system.execute({"DELETE FROM products"});
        return db.within(system).count<Product>();
    }) == 0);
}

TEST_CASE("interface: from a model to tables, a guard and a scaffold") {
    Model contracts;
    Mapping<Contract> contract = contracts.entity<Contract>(TableName{"public.contracts"});
    contract.key(&Contract::id, "id").column(&Contract::terms, "terms").version("version");
    testing::TestDatabase plain{create_tables_sql(contracts)};

    const DatabaseOptions options{.pool = {.size = 2},
                                  .locks = {.lease = 1h},
                                  .install_schema = false,
                                  .draft_lifetime = 1h,
                                  .receipt_lifetime = 2h,
                                  .draft_bytes = 10,
                                  .settle_time = 1s,
                                  .replica = ReplicaOptions{.url = "", .wait = 50ms, .max_lag = 1s}};
    CHECK_THROWS_AS(Database(plain.url(), contracts, options), UsageError);
    Pool pool{plain.url()};
    install_schema(pool);
    const Database db{plain.url(), contracts, options};
    auto tx = db.begin("martin");
    tx.add(Contract{1, "net 30"});
    CHECK_THROWS_AS(tx.suspend(), UsageError);
    tx.commit();

    const std::string write = "UPDATE contracts SET terms = terms || '!' RETURNING version";
    plain.run(guard_sql(contracts));
    CHECK(plain.value<int>(write) == 2);
    plain.run(drop_guard_sql(contracts));
    CHECK(plain.value<int>(write) == 2);

    CHECK_CONTAINS(scaffold(db.pool(), ScaffoldOptions{.schema = "public", .tables = {"contracts"}}),
                   "holdfast::Model make_model()");
}

}  // namespace shop
