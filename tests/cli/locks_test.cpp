#include "run_holdfast.hpp"

#include <holdfast/offline_locks/lock_manager.hpp>

namespace holdfast::testing {
namespace {

struct LockedOrders {
    TestDatabase db{};

    LockedOrders() {
        const LockManager installer{db.url()};
        db.run(R"sql(
            INSERT INTO holdfast.locks (resource, mode, owner, user_name, taken_at, expires_at, lease) VALUES
                ('orders/1', 'exclusive', 'm1', 'martin', '2020-01-01 00:00+00', '2999-01-01 00:00+00', '1 hour'),
                ('orders/2', 'shared', 'm2', 'martin', now(), '2999-01-01', '1 hour'),
                ('orders/2', 'shared', 'c1', 'carol', now(), '2999-01-01', '1 hour'),
                ('orders/3', 'exclusive', 'l1', 'lapsed', now(), now(), '1 hour');
            INSERT INTO holdfast.lock_waiters VALUES
                ('orders/1', 'shared', 'd1', 'david', '2020-01-02 00:00+00', '2999-01-01', 'w'))sql");
    }

    Finished locks(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), "locks");
        return run_holdfast(db.url(), std::move(arguments));
    }
};

}  // namespace

TEST_CASE_FIXTURE(LockedOrders, "locks list shows holders and waiters, as a table or as JSON") {
    CHECK(locks({"list", "--resource", "orders/1"}).output ==
          "resource  state    mode       user    owner  since                   until                   token\n"
          "orders/1  held     exclusive  martin  m1     2020-01-01 00:00:00+00  2999-01-01 00:00:00+00  1\n"
          "orders/1  waiting  shared     david   d1     2020-01-02 00:00:00+00\n");
    CHECK(db.rows("SELECT state, \"user\", token FROM json_to_recordset($$" + locks({"list", "--json"}).output +
                  "$$) AS (state text, \"user\" text, token int)") ==
          std::vector<std::string>{"held|martin|1", "held|martin|2", "held|carol|3", "waiting|david|NULL"});
}

TEST_CASE_FIXTURE(LockedOrders, "locks break ends what matches and records who did it") {
    const Finished broken = locks({"break", "--user", "martin", "--by", "olga"});
    CHECK(broken.exit_code == 0);
    CHECK_CONTAINS(broken.output, "orders/2  broken  shared");
    CHECK(locks({"break", "--owner", "c1"}).exit_code == 0);
    CHECK(db.rows("SELECT owner, broken_by FROM holdfast.lock_breaks ORDER BY 1") ==
          std::vector<std::string>{"c1|postgres", "m1|olga", "m2|olga"});
}

TEST_CASE_FIXTURE(LockedOrders, "locks break needs a filter that matches") {
    CHECK(locks({"break"}).exit_code == 2);
    const Finished mistyped = locks({"break", "--resource", "orders"});
    CHECK(mistyped.exit_code == 1);
    CHECK_CONTAINS(mistyped.errors, "no live lock matches");
    CHECK(db.value<int>("SELECT count(*) FROM holdfast.locks") == 4);
}

TEST_CASE("locks list installs nothing in a database that Holdfast has not used") {
    TestDatabase db;
    const Finished listed = run_holdfast(db.url(), {"locks", "list"});
    CHECK(listed.exit_code == 1);
    CHECK_CONTAINS(listed.errors, "holdfast migrate up");
    CHECK(db.value<bool>("SELECT to_regnamespace('holdfast') IS NULL"));
}

}  // namespace holdfast::testing
