#include <holdfast/testing/child_process.hpp>
#include <holdfast/testing/shared_memory.hpp>

#include "overlap.hpp"

#include <list>

namespace holdfast::testing {
namespace {

std::string rope_row(Shop& shop) {
    return shop.server.rows("SELECT name, stock, version FROM products WHERE code = 'rope'").at(0);
}

void sell_rope(BusinessTransaction& tx, int units) {
    tx.adjust(&Product::stock, "rope", -units, {.at_least = 0});
}

TEST_CASE("differences to a counter commute, and neither move the version nor heed an offline lock") {
    const Staging staging = each_staging();
    Shop shop;
    auto holder = shop.db.begin("olga");
    holder.lock<Product>("rope");
    auto first = shop.db.begin("martin");
    auto second = shop.db.begin("david");
    sell_rope(first, 3);
    sell_rope(second, 1);
    sell_rope(second, 1);
    commit_both(shop, staging, first, second);
    CHECK(rope_row(shop) == "Rope|5|1");
}

TEST_CASE("a bound is checked against the value at the commit") {
    const Staging staging = each_staging();
    Shop shop;
    auto first = shop.db.begin("martin");
    auto second = shop.db.begin("david");
    sell_rope(first, 10);
    sell_rope(second, 1);
    second.edit<Order>(42).note = "sold";
    const auto error = thrown<ConstraintViolation>([&] { commit_both(shop, staging, first, second); });
    CHECK(error.facts().table == "products");
    CHECK(error.facts().column == "stock");
    CHECK(error.facts().key == "rope");
    CHECK(shop.db.read<Order>(42).note == "rush");

    const auto restock = [&](int units) {
        shop.meanwhile([&](BusinessTransaction& tx) { tx.adjust(&Product::stock, "rope", units, {.at_most = 4}); });
    };
    CHECK_THROWS_AS(restock(5), ConstraintViolation);
    restock(4);
    second.commit();
    CHECK(rope_row(shop) == "Rope|3|1");
}

TEST_CASE("whoever loaded a counter depends on it, unless the load named other columns") {
    Shop shop;
    auto reader = shop.db.begin("reader");
    auto editor = shop.db.begin("editor");
    auto setter = shop.db.begin("setter");
    auto renamer = shop.db.begin("renamer");
    auto seller = shop.db.begin("seller");
    reader.read<Product>("rope");
    editor.edit<Product>("rope").name = "Edited";
    setter.edit<Product>("rope", depends_on(&Product::name)).stock = 50;
    const Product& sold = seller.read<Product>("rope", depends_on(&Product::price));
    sell_rope(seller, 2);
    renamer.edit<Product>("rope", depends_on(&Product::name)).name = "Cord";

    shop.meanwhile([](BusinessTransaction& tx) { sell_rope(tx, 1); });
    CHECK_THROWS_AS(reader.commit(), Conflict);
    CHECK_THROWS_AS(editor.commit(), Conflict);
    CHECK_THROWS_AS(setter.commit(), Conflict);
    renamer.commit();
    CHECK(sold.stock == 10);
    seller.commit();
    CHECK(sold.stock == 7);
    CHECK(rope_row(shop) == "Cord|7|2");
}

TEST_CASE("a difference adds to an edit or a new row of the same transaction") {
    Shop shop;
    auto tx = shop.db.begin("martin");
    Product& rope = tx.edit<Product>("rope");
    rope.stock = 50;
    sell_rope(tx, 20);
    const Product& oar = tx.add(Product{.code = "oar", .stock = 5});
    tx.adjust(&Product::stock, "oar", -6, {.at_least = 0});
    CHECK_THROWS_AS(tx.commit(), ConstraintViolation);
    tx.adjust(&Product::stock, "oar", 2);
    tx.commit();
    CHECK(rope.stock == 30);
    CHECK(oar.stock == 1);
    CHECK(shop.server.rows("SELECT stock FROM products ORDER BY code") == Lines{"100", "1", "30"});
}

TEST_CASE("a difference that cannot be applied as given is an error") {
    Shop shop;
    const auto adjusting = [&](const char* code, const char* difference) {
        shop.meanwhile([&](BusinessTransaction& tx) { tx.adjust(&Product::stock, code, Decimal{difference}); });
    };
    CHECK_THROWS_AS(adjusting("rope", "0.5"), ValueError);
    CHECK_THROWS_AS(adjusting("rope", "NaN"), ValueError);
    CHECK_THROWS_AS(adjusting("rope", "2147483647"), ConstraintViolation);
    CHECK_CONTAINS(thrown<Error>([&] { adjusting("oar", "1"); }).what(), "oar");
    auto tx = shop.db.begin("martin");
    CHECK_THROWS_AS(tx.adjust(&Product::price, "rope", 1), UsageError);
    CHECK(rope_row(shop) == "Rope|10|1");
}

TEST_CASE("eight processes sell exactly the last hundred units, with no conflict") {
    TestDatabase server{shop_script()};
    const Database db{server.url(), shop_model()};
    const ProcessBarrier start{8};
    std::list<ChildProcess> sellers;
    for (int seller = 0; seller < 8; ++seller) {
        sellers.emplace_back([&] {
            start.arrive_and_wait();
            try {
                for (int sale = 0; sale <= 100; ++sale) {
                    auto tx = db.begin("seller");
                    const Product& anchor = tx.read<Product>("anchor", depends_on(&Product::name));
                    tx.add(Order{.customer_id = 8, .note = anchor.name});
                    tx.adjust(&Product::stock, "anchor", -1, {.at_least = 0});
                    tx.commit();
                }
            } catch (const ConstraintViolation&) {
                return;
            }
            throw std::logic_error{"never sold out"};
        });
    }
    for (ChildProcess& seller : sellers) {
        CHECK_MESSAGE(seller.wait() == 0, seller.errors());
    }
    CHECK(db.count<Order>(field(&Order::note) == "Anchor") == 100);
    CHECK(db.read<Product>("anchor").stock == 0);
}

struct Invoice {
    std::int64_t id{};
    std::optional<int> number{};
    int amount{};
};

Shop shop_with_invoices() {
    Model model = shop_model();
    model.entity<Invoice>("invoices")
        .key(&Invoice::id, "id")
        .column(&Invoice::number, "number")
        .column(&Invoice::amount, "amount");
    return Shop{model,
                {},
                "CREATE TABLE invoices (id bigserial PRIMARY KEY, number int UNIQUE, amount int CHECK (amount > 0))"};
}

Invoice& add_invoice(BusinessTransaction& tx, int amount = 1, const std::string& series = "invoices") {
    Invoice& invoice = tx.add(Invoice{.amount = amount});
    tx.assign_number(invoice, &Invoice::number, series);
    return invoice;
}

TEST_CASE("takers of numbers do not conflict, and get them in the order of their commits") {
    const Staging staging = each_staging();
    Shop shop = shop_with_invoices();
    auto first = shop.db.begin("martin");
    auto second = shop.db.begin("david");
    add_invoice(second, 30);
    add_invoice(first, 10);
    add_invoice(first, 20);
    commit_both(shop, staging, first, second);
    CHECK(shop.server.rows("SELECT number, amount FROM invoices ORDER BY 1") == Lines{"1|10", "2|20", "3|30"});
}

TEST_CASE("a failed, repeated or dropped commit leaves no gap in the numbers") {
    Shop shop = shop_with_invoices();
    auto tx = shop.db.begin("martin");
    Invoice& invoice = add_invoice(tx, 0);
    tx.remove<Invoice>(add_invoice(tx).id);
    CHECK_THROWS_AS(tx.commit(), ConstraintViolation);
    CHECK_FALSE(invoice.number);
    shop.meanwhile([](BusinessTransaction& other) { add_invoice(other); });

    invoice.amount = 5;
    shop.relay.cut_before("COMMIT");
    shop.relay.cut_after("COMMIT");
    tx.commit();
    CHECK(shop.relay.cuts() == 2);
    CHECK(invoice.number == 2);

    const auto id = shop.db.retry("martin", [](auto& other) { return other.add(Invoice{.amount = 7}).id; });
    shop.meanwhile([&](BusinessTransaction& other) {
        other.assign_number(other.edit<Invoice>(id), &Invoice::number, "invoices");
    });
    CHECK(shop.server.rows("SELECT number, amount FROM invoices ORDER BY 1") == Lines{"1|1", "2|5", "3|7"});
}

TEST_CASE("racing takers of two series, some of whom fail, leave each series whole") {
    Shop shop = shop_with_invoices();
    shop.db.start_numbers_at("credits", 1001);
    shop.db.start_numbers_at("credits", 5);
    std::vector<std::future<void>> threads;
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
        threads.push_back(std::async(std::launch::async, [&shop, thread] {
            for (int round = 0; round < 15; ++round) {
                auto tx = shop.db.begin("martin");
                add_invoice(tx, 1, thread % 2 == 0 ? "invoices" : "credits");
                add_invoice(tx, round % 3, thread % 2 == 0 ? "credits" : "invoices");
                if (round % 3 == 0) {
                    CHECK_THROWS_AS(tx.commit(), ConstraintViolation);
                } else {
                    tx.commit();
                }
            }
        }));
    }
    for (auto& thread : threads) {
        thread.get();
    }
    CHECK(
        shop.server.rows("SELECT min(number), max(number), count(*) FROM invoices GROUP BY number > 1000 ORDER BY 1") ==
        Lines{"1|40|40", "1001|1040|40"});
}

}  // namespace
}  // namespace holdfast::testing
