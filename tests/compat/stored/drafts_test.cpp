#include "restored.hpp"

namespace shop {

TEST_CASE_FIXTURE(Restored, "stored: a draft with every kind of entry commits whole") {
    Lines listed;
    for (const Draft& draft : db.drafts().list()) {
        CHECK(draft.id == noted(draft.title));
        listed.push_back(draft.user + ": " + draft.title);
    }
    CHECK(listed == Lines{"erik: broken lock", "martin: everything", "erik: stale etag", "clara: dropped column",
                          "clara: revived", "clara: clashes"});

    const std::string id = noted("everything");
    auto tx = db.resume(id, "martin");
    SUBCASE("as it is") {}
    SUBCASE("after it was suspended again") {
        CHECK(tx.suspend() == id);
        tx = db.resume(id, "martin");
    }
    CHECK(described(tx.locks()) == Lines{"exclusive public.contracts/1 martin", "shared archive martin"});
    CHECK(tx.added<Order>().front().note == "added");
    CHECK(tx.edited<Order>().front().note == "edited");
    db.retry("david", [](BusinessTransaction& other) {  // the draft depends on neither stock
        other.adjust(&Product::stock, "chain", 1);
        other.adjust(&Product::stock, "anchor", 5);
    });
    tx.commit();

    CHECK(stored_order(1) == "edited|42|2|chain 30,sail 4,anchor 1|rush");
    CHECK(stored_order(101) == "added|1|tar 2|van");
    CHECK_FALSE(db.find<Order>(2));
    CHECK(plain.rows("SELECT * FROM products WHERE code IN ('anchor', 'rope') ORDER BY 1") ==
          Lines{"anchor|120.50|13|1", "rope|3|500|2"});
    CHECK(plain.rows("SELECT means, digits, till FROM payments WHERE code LIKE 'a%'") == Lines{"cash|NULL|back"});
    CHECK(plain.value(select_specimen + "1") == varied_specimen);
    CHECK(plain.value("SELECT wording FROM amendments") == "some");
    CHECK(plain.value("SELECT detail FROM outbox WHERE topic = 'tenant'") == "42");
    CHECK(db.locks().locks({.user = "martin"}).empty());
    CHECK(db.receipt("martin", "form-2").has_value());
    CHECK_THROWS_AS(static_cast<void>(db.resume(id, "martin")), AlreadyCommitted);
}

TEST_CASE_FIXTURE(Restored, "stored: all that a draft relied on is still checked") {
    auto tx = db.resume(noted("everything"), "martin");
    for (const int difference : {-9, 13}) {  // the draft's bounds are 0 and 20
        plain.run("UPDATE products SET stock = 10 + " + std::to_string(difference) + " WHERE code = 'anchor'");
        CHECK_THROWS_AS(tx.commit(), ConstraintViolation);
    }
    plain.run(R"sql(
        UPDATE customers SET name = 'Hopper' WHERE id = 2;
        UPDATE products SET price = 9 WHERE code IN ('chain', 'rope');
        INSERT INTO products VALUES ('mast', 101, 1);
        UPDATE specimens SET small = 1, day = '2030-01-01' WHERE id IN (1, 2);
        UPDATE order_lines SET quantity = 2 WHERE order_id IN (1, 2, 3) AND item = 'chain';
        UPDATE payments SET digits = '0000' WHERE code LIKE 'a%';
        INSERT INTO contracts VALUES (4, 'net 10'))sql");
    CHECK(described(thrown<Conflict>([&] { tx.commit(); }).stale()) ==
          Lines{"appeared public.products mast", "changed customers 2", "changed order_sizes 3", "changed orders 1",
                "changed orders 2", "changed orders 3", R"(changed payments {2026,"a,\"b\""})",
                "changed public.products chain", "changed public.products rope", "changed specimens 1",
                "changed specimens 2", "query contracts ", "query customers ", "query orders ", "query orders ",
                "query public.products ", "query specimens "});
}

TEST_CASE_FIXTURE(Restored, "stored: open clashes keep their ids, and can be settled") {
    auto tx = db.resume(noted("clashes"), "clara");
    CHECK(described(tx.clashes()) == Lines{"field orders 4", "order orders 4", "row orders 5", "stale_query orders ",
                                           "stale_read public.products buoy"});
    CHECK_THROWS_AS(tx.commit(), UsageError);
    tx.accept(noted("clash 1"));
    tx.resolve(noted("clash 2"), Resolution::keep_mine);
    tx.resolve(noted("clash 3"), Resolution::take_theirs);
    tx.resolve(noted("clash 4"), Resolution::keep_mine);
    tx.accept(noted("clash 5"));
    tx.commit();
    CHECK(stored_order(4) == "mine|3|anchor 1,chain 3,buoy 2");
    CHECK(stored_order(5) == "mine|2|anchor 1,buoy 2,chain 3");

    auto dropped = db.resume(noted("dropped column"), "clara");
    REQUIRE(described(dropped.clashes()) == Lines{"dropped_column customers 3"});
    const Clash clash = dropped.clashes().front();
    CHECK(clash.differences.at(0).mine == "555");
    dropped.accept(clash.id);
    dropped.commit();
}

TEST_CASE_FIXTURE(Restored, "stored: drafts with a revived row, a stale ETag and a broken lock") {
    auto revived = db.resume(noted("revived"), "clara");
    revived.commit();
    CHECK(stored_order(6) == "revived|3|anchor 1,buoy 2,chain 3");

    auto stale = db.resume(noted("stale etag"), "erik");
    CHECK(described(thrown<Conflict>([&] { stale.commit(); }).stale()) == Lines{"changed orders 7"});
    stale.resolve(stale.rebase().at(0).id, Resolution::keep_mine);
    stale.commit();
    CHECK(stored_order(7) == "mine|3|anchor 1,buoy 2,chain 3");

    auto broken = db.resume(noted("broken lock"), "erik");
    CHECK(thrown<LockLost>([&] { broken.commit(); }).lost().at(0).broken_by == "olga");
    broken.relock();
    broken.commit();
    CHECK(db.read<Contract>(2).terms == "net 90");
}

}  // namespace shop
