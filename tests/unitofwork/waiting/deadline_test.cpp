#include "overlap.hpp"

namespace holdfast::testing {
namespace {

using namespace std::chrono_literals;

/// With no other limit, a call that ignored its deadline would never return.
struct PatientShop : Shop {
    PatientShop()
        : Shop{shop_model(),
               {.pool = {.size = 1, .wait = 1h, .timeouts = {.statement = 0ms}},
                .locks = {.wait = 1h},
                .settle_time = 1h}} {}
};

TEST_CASE_FIXTURE(PatientShop, "a deadline ends the wait for a row, and the work is kept") {
    auto tx = db.begin("martin");
    tx.edit<Order>(41).note = "late";
    PlainConnection script = server.connect();
    script.run("BEGIN; SELECT FROM orders WHERE id = 41 FOR UPDATE");
    CHECK(thrown<Error>([&] { with_deadline(100ms, [&] { tx.commit(); }); }).stored() != Stored::yes);
    script.run("ROLLBACK");
    tx.commit();
    CHECK(db.read<Order>(41).note == "late");
    CHECK(db.query({"SHOW statement_timeout"}).get<std::string>() == "0");
}

TEST_CASE_FIXTURE(PatientShop, "a deadline ends the wait for a connection, an offline lock or a silent server") {
    BorrowedConnection only;
    SUBCASE("a connection") {
        only = db.pool().borrow();
    }
    SUBCASE("an offline lock") {
        db.locks().acquire({"job", "olga"}, {db.resource<Customer>(7)});
    }
    SUBCASE("a silent server") {
        relay.partition();
    }
    auto tx = db.begin("martin");
    CHECK_THROWS_AS(with_deadline(50ms, [&] { return tx.edit<Customer>(7).name; }), Error);
}

TEST_CASE_FIXTURE(PatientShop, "a commit whose deadline passes on a silent link is in doubt, and is settled later") {
    auto tx = db.begin("martin");
    tx.adjust(&Product::stock, "rope", -1);
    relay.partition();
    CHECK_THROWS_AS(with_deadline(200ms, [&] { tx.commit(); }), CommitInDoubt);
    relay.partition(false);
    tx.commit();
    CHECK(db.read<Product>("rope").stock == 9);
}

TEST_CASE_FIXTURE(PatientShop, "the earlier of two deadlines counts, and neither outlasts its call") {
    CHECK_THROWS_AS(with_deadline(0ms, [&] { return with_deadline(1h, [&] { return db.count<Order>(); }); }),
                    Unavailable);
    CHECK(with_deadline(std::chrono::milliseconds::max(), [&] { return db.count<Order>(); }) == 3);
}

TEST_CASE_FIXTURE(PatientShop, "a destructor does not wait for a dead link, and leaves the lock to its lease") {
    {
        auto tx = db.begin("martin");
        tx.edit<Customer>(7);
        relay.partition();
    }
    CHECK(server.value<int>("SELECT count(*) FROM holdfast.locks") == 1);
}

}  // namespace
}  // namespace holdfast::testing
