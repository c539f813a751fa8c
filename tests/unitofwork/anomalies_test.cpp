#include "overlap.hpp"

namespace holdfast::testing {
namespace {

struct Account {
    int id{};
    std::string owner{};
    int balance{};
};

enum class Mapped { plainly, with_version, with_scope };

Model bank_model(Mapped mapped) {
    Model model;
    auto account = model.entity<Account>("accounts");
    account.key(&Account::id, "id").column(&Account::owner, "owner").column(&Account::balance, "balance");
    if (mapped == Mapped::with_scope) {
        account.scope(&Account::owner);
    } else if (mapped == Mapped::with_version) {
        account.version("version");
    }
    return model;
}

/// Ann's accounts 1 and 2 hold 7 and 5, and two transactions have begun. A test runs with each staging, with a version
/// column and with none, and overlapping with a scope.
struct Bank {
    Mapped choose() {
        Mapped mapped = Mapped::plainly;
        SUBCASE("with a version column") {
            mapped = Mapped::with_version;
            staging = each_staging();
        }
        SUBCASE("with no version column") {
            staging = each_staging();
        }
        SUBCASE("with the owner as a scope") {
            mapped = Mapped::with_scope;
            staging = Staging::overlapping;
        }
        return mapped;
    }

    Lines refusal_of_second() {
        return stale_after([&] { commit_both(shop, staging, first, second); });
    }

    Lines balances() { return shop.server.rows("SELECT balance FROM accounts ORDER BY id"); }

    /// Runs `work` while the edits of `first` are in its draft, or written but not committed. Then commits it.
    void before_first_commits(const std::function<void()>& work) {
        if (staging == Staging::overlapping) {
            PausedCommit paused{shop, first};
            work();
            paused.finish();
        } else {
            shop.next_request(first);
            work();
            shop.next_request(second);
            first.commit();
        }
    }

    Staging staging{};
    Shop shop{bank_model(choose()), {}, R"(
        CREATE TABLE accounts (id serial PRIMARY KEY, owner text NOT NULL, balance int NOT NULL, version int DEFAULT 1);
        INSERT INTO accounts (owner, balance) VALUES ('Ann', 7), ('Ann', 5))"};
    BusinessTransaction first = shop.db.begin("martin");
    BusinessTransaction second = shop.db.begin("david");
    Condition<Account> of_ann = field(&Account::owner) == "Ann";
};

TEST_CASE_FIXTURE(Bank, "no dirty write: two transactions' writes to the same rows never mix") {
    first.edit<Account>(1).balance = 100;
    second.edit<Account>(2).balance = 200;
    first.edit<Account>(2).balance = 100;
    second.edit<Account>(1).balance = 200;
    CHECK(refusal_of_second().size() == 2);
    CHECK(balances() == Lines{"100", "100"});
}

TEST_CASE_FIXTURE(Bank, "no dirty read: what is not committed is not seen") {
    first.edit<Account>(1).balance = 100;
    first.add(Account{.owner = "Ann", .balance = 1});
    before_first_commits([&] {
        CHECK(second.read<Account>(1).balance == 7);
        CHECK(second.sum(&Account::balance, of_ann) == 12);
        CHECK(shop.db.select<Account>().size() == 2);
    });
    CHECK(balances() == Lines{"100", "5", "1"});
}

TEST_CASE_FIXTURE(Bank, "no lost update: of two increments from one value the second is refused") {
    first.edit<Account>(1).balance += 1;
    second.edit<Account>(1).balance += 1;
    CHECK(refusal_of_second() == Lines{"changed accounts 1"});
    CHECK(balances() == Lines{"8", "5"});
}

TEST_CASE_FIXTURE(Bank, "no lost update: a removal does not swallow an edit") {
    first.edit<Account>(1).balance += 1;
    second.remove<Account>(1);
    CHECK(refusal_of_second() == Lines{"changed accounts 1"});
    CHECK(balances() == Lines{"8", "5"});
}

TEST_CASE_FIXTURE(Bank, "no lost update: an edit does not revive a removed row") {
    first.remove<Account>(1);
    second.edit<Account>(1).balance += 1;
    CHECK(refusal_of_second() == Lines{"removed accounts 1"});
    CHECK(balances() == Lines{"5"});
}

TEST_CASE_FIXTURE(Bank, "no inconsistent read: a total that never was true does not commit") {
    first.edit<Account>(1).balance = 9;
    first.edit<Account>(2).balance = 8;
    before_first_commits([&] { CHECK(second.read<Account>(1).balance == 7); });
    CHECK(second.read<Account>(1).balance + second.read<Account>(2).balance == 15);
    CHECK(stale_after([&] { second.commit(); }) == Lines{"changed accounts 1"});
}

TEST_CASE_FIXTURE(Bank, "no read skew: nothing is stored that was worked out from a row since changed") {
    first.edit<Account>(1).balance -= 3;
    first.edit<Account>(2).balance += 3;
    second.add(Account{.owner = "copy", .balance = second.read<Account>(1).balance});
    CHECK(refusal_of_second() == Lines{"changed accounts 1"});
    CHECK(balances() == Lines{"4", "8"});
}

TEST_CASE_FIXTURE(Bank, "no write skew on rows: each relies on the row that the other empties") {
    CHECK(first.read<Account>(2).balance > 0);
    CHECK(second.read<Account>(1).balance > 0);
    first.edit<Account>(1).balance = 0;
    second.edit<Account>(2).balance = 0;
    CHECK(refusal_of_second() == Lines{"changed accounts 1"});
    CHECK(balances() == Lines{"0", "5"});
}

TEST_CASE_FIXTURE(Bank, "no write skew on a predicate: each counts on the other's row still matching") {
    const auto in_credit = field(&Account::balance) > 0;
    CHECK(first.count<Account>(in_credit) == 2);
    CHECK(second.count<Account>(in_credit) == 2);
    first.edit<Account>(1).balance = 0;
    second.edit<Account>(2).balance = 0;
    CHECK(refusal_of_second() == Lines{"query accounts"});
    CHECK(balances() == Lines{"0", "5"});
}

TEST_CASE_FIXTURE(Bank, "no write skew on a predicate: each finds no row and adds one") {
    for (BusinessTransaction* tx : {&first, &second}) {
        CHECK(tx->select<Account>(field(&Account::owner) == "Bo").empty());
        tx->add(Account{.owner = "Bo", .balance = 1});
    }
    CHECK(refusal_of_second() == Lines{"query accounts"});
    CHECK(balances() == Lines{"7", "5", "1"});
}

TEST_CASE_FIXTURE(Bank, "no write skew on missing rows: each adds the row that the other found missing") {
    CHECK(first.find<Account>(20) == nullptr);
    CHECK(second.find<Account>(10) == nullptr);
    first.add(Account{.id = 10, .owner = "Bo", .balance = 1});
    second.add(Account{.id = 20, .owner = "Cy", .balance = 2});
    CHECK(refusal_of_second() == Lines{"appeared accounts 10"});
    CHECK(balances() == Lines{"7", "5", "1"});
}

TEST_CASE_FIXTURE(Bank, "no phantom: a row added by someone who ran no query is noticed") {
    first.add(Account{.owner = "Ann", .balance = 1});
    second.edit<Account>(1).balance = static_cast<int>(second.select<Account>(of_ann).size());
    CHECK(refusal_of_second() == Lines{"query accounts"});
    CHECK(balances() == Lines{"7", "5", "1"});
}

TEST_CASE_FIXTURE(Bank, "no read-only anomaly: a report never sees a state that no serial order has") {
    // The withdrawal pays a fee because it does not see the deposit, so it must come first. The report sees the
    // deposit without the withdrawal, so it must come last.
    const int total = second.read<Account>(2).balance + second.read<Account>(1).balance;
    second.edit<Account>(1).balance -= total < 20 ? 21 : 20;
    first.edit<Account>(2).balance += 20;
    const auto report_then_withdraw = [&] {
        auto report = shop.db.begin("auditor");
        const int seen = report.sum(&Account::balance, of_ann) == 12 ? 0 : 20;
        CHECK(report.read<Account>(2).balance == 5 + seen);
        report.commit();
        second.commit();
    };
    CHECK(stale_after([&] {
              if (staging == Staging::overlapping) {
                  PausedCommit{shop, first}.finish_during(report_then_withdraw);
              } else {
                  before_first_commits([] {});
                  report_then_withdraw();
              }
          }) == Lines{"changed accounts 2"});
    CHECK(balances() == Lines{"7", "25"});
}

TEST_CASE_FIXTURE(Bank, "transactions that share only what they read both commit") {
    first.add(Account{.owner = "Bo", .balance = first.read<Account>(1).balance});
    CHECK(first.count<Account>(of_ann) == 2);
    second.edit<Account>(2).balance = second.read<Account>(1).balance;
    CHECK(second.count<Account>(of_ann) == 2);
    commit_both(shop, staging, first, second);
    CHECK(balances() == Lines{"7", "7", "7"});
}

TEST_CASE("a row that was read cannot change between its check and the COMMIT") {
    Shop shop;
    auto tx = shop.db.begin("martin");
    tx.edit<Order>(43).note = tx.read<Customer>(7).name;
    PausedCommit paused{shop, tx};
    CHECK_THROWS_WITH(shop.server.run("SELECT FROM customers WHERE id = 7 FOR NO KEY UPDATE NOWAIT"),
                      doctest::Contains("55P03"));
    // Neither other readers nor writers of other rows wait for it.
    shop.meanwhile([](auto& other) { other.template edit<Order>(41).note = other.template read<Customer>(7).name; });
    paused.finish();
    CHECK(shop.server.value<int>("SELECT count(*) FROM orders WHERE note = 'Ada'") == 2);
}

TEST_CASE("commits that touch the same rows in opposite orders never deadlock") {
    std::atomic<int> deadlocks = 0;
    const auto count = [&](const Event& event) { deadlocks += event.text == "40P01" ? 1 : 0; };
    Shop shop{shop_model(), {.pool = {.observer = {count}}}};
    auto first = shop.db.begin("martin");
    auto second = shop.db.begin("david");
    first.edit<Order>(41).note = first.edit<Order>(42).note = first.edit<Product>("rope").name = "first";
    second.edit<Product>("rope").name = "second";
    second.edit<Order>(41).note = second.edit<Order>(42).note = "second";

    PlainConnection barrier = shop.server.connect();
    barrier.run("BEGIN; SELECT FROM orders FOR UPDATE; SELECT FROM products FOR UPDATE");
    auto one = std::async(std::launch::async, [&] { first.commit(); });
    shop.server.wait_for_blocked(1);
    auto two = std::async(std::launch::async, [&] { second.commit(); });
    shop.server.wait_for_blocked(2);
    barrier.run("ROLLBACK");
    one.get();
    CHECK_THROWS_AS(two.get(), Conflict);
    CHECK(deadlocks == 0);
}

}  // namespace
}  // namespace holdfast::testing
