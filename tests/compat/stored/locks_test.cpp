#include "restored.hpp"

#include <holdfast/unitofwork/guard.hpp>

namespace shop {

TEST_CASE_FIXTURE(Restored, "stored: offline locks still hold") {
    const LockManager& locks = db.locks();
    CHECK(described(locks.locks()) == Lines{"exclusive ledger month end", "exclusive public.contracts/1 martin",
                                            "shared archive audit", "shared archive martin"});
    auto tx = db.begin("david");
    CHECK(thrown<LockDenied>([&] { tx.edit<Amendment>(1); }).holders().at(0).user == "martin");
    CHECK_THROWS_AS(tx.lock("archive"), LockDenied);
    tx.lock("archive", {.mode = LockMode::shared});
    tx.lock("lapsed");

    const Lock ledger = locks.renew(locks.locks({.owner = "job-1"}).at(0));
    CHECK(std::to_string(ledger.token) == noted("token"));
    CHECK(ledger.expires_at > ledger.taken_at + 90min);  // its own lease, not the default
    CHECK(locks.release(ledger));
    CHECK(locks.acquire({"job-4", "next"}, {"ledger"}).token > ledger.token);

    CHECK(db.drafts().discard(noted("everything"), "olga"));
    CHECK(locks.locks({.user = "martin"}).empty());
}

TEST_CASE_FIXTURE(Restored, "stored: the guard lets commits by, and holds other writers to the rules") {
    SUBCASE("as the release installed it") {}
    SUBCASE("after it was installed again") {
        plain.run(guard_sql(model()));
    }
    const auto version = [&] { return plain.value<int>("SELECT version FROM orders WHERE id = 3"); };
    const std::string write = "UPDATE order_lines SET quantity = quantity + 1 WHERE id = 7";

    auto tx = db.begin("david");
    tx.lock<Order>(3);
    tx.edit<Order>(3).lines.at(0).quantity = 5;
    CHECK_THROWS_WITH(plain.run(write), doctest::Contains("55P03"));
    tx.commit();
    CHECK(version() == 2);
    plain.run(write);
    CHECK(version() == 3);

    plain.run(drop_guard_sql(model()));
    CHECK(plain
              .rows("SELECT tgname FROM pg_trigger WHERE NOT tgisinternal AND tgrelid::regclass::text NOT LIKE "
                    "'holdfast.%'")
              .empty());
}

}  // namespace shop
