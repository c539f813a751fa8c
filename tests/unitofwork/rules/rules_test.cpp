#include "bills.hpp"

namespace holdfast::testing {
namespace {

Lines listed(const RuleViolation& violation) {
    Lines lines;
    for (const BrokenRule& rule : violation.broken()) {
        lines.push_back(rule.root_table + " " + rule.root_key + ", " + rule.table + " " + rule.key + ": " +
                        rule.message);
    }
    return lines;
}

TEST_CASE_FIXTURE(Bills, "every broken rule is listed, nothing is stored, and the edits stay") {
    auto tx = db.begin("martin");
    tx.edit<Bill>(1).items.at(0).quantity = 0;
    tx.edit<Bill>(1).items.at(1).quantity = 6;
    tx.edit<Bill>(2).period = Period{5, 4};
    next_request(tx);
    const Lines expected{"bills 1, bills 1: A bill is at most 100", "bills 1, items 1: A quantity is positive",
                         "bills 2, bills 2: A period runs forwards"};
    CHECK(listed(thrown<RuleViolation>([&] { tx.validate(); })) == expected);
    const auto violation = thrown<RuleViolation>([&] { tx.commit(); });
    CHECK(listed(violation) == expected);
    CHECK_CONTAINS(violation.what(), "items 1: A quantity is positive");
    CHECK(totals() == Lines{"30.00", "0.00", "0.00"});

    Bill& bill = tx.edit<Bill>(1);
    bill.items.at(0).quantity = 2;
    bill.items.at(1).quantity -= 3;
    tx.edit<Bill>(2).period->last = 5;
    tx.commit();
    CHECK(bill.total == 80);
    CHECK(totals() == Lines{"80.00", "0.00", "0.00"});
}

TEST_CASE_FIXTURE(Bills, "what is not changed, or is removed, need not meet the rules") {
    auto tx = db.begin("martin");
    tx.edit_all<Bill>();
    CHECK(tx.changes().empty());
    tx.validate();
    tx.remove<Bill>(3);
    tx.commit();
}

TEST_CASE_FIXTURE(Bills, "a derived field never clashes, and rules judge the merged aggregate") {
    auto tx = db.begin("martin");
    Bill& bill = tx.edit<Bill>(1);
    bill.items.at(0).quantity = 5;
    meanwhile([](BusinessTransaction& other) {
        other.edit<Bill>(1).items.at(0).price = 11;
        other.edit<Bill>(1).items.at(1).quantity = 3;
    });
    CHECK_THROWS_AS(tx.commit(), Conflict);
    CHECK(tx.rebase().empty());
    CHECK(bill.total == 115);
    CHECK_THROWS_AS(tx.commit(), RuleViolation);
    bill.items.at(0).quantity = 2;
    bill.total = 1;
    tx.commit();
    CHECK(totals().at(0) == "82.00");
}

TEST_CASE_FIXTURE(Bills, "an import derives, and stores nothing if a rule is broken") {
    std::vector<Bill> bills{{.items = {{.quantity = 2, .price = 4}}}, {.items = {{.quantity = 0, .price = 4}}}};
    CHECK(thrown<RuleViolation>([&] { db.import <Bill>("job", bills); }).broken().size() == 1);
    CHECK(totals().size() == 3);
    bills.pop_back();
    db.import <Bill>("job", bills);
    CHECK(totals().back() == "8.00");
}

TEST_CASE_FIXTURE(Bills, "a counter that rules may read is not adjusted, not even by an older draft") {
    auto tx = db.begin("martin");
    CHECK_CONTAINS(thrown<UsageError>([&] { tx.adjust(&Bill::credits, 1, 1); }).what(), "rules_ignore");
    tx.adjust(&Bill::views, 1, 1);
    tx.commit();

    const Database older{server.url(), bill_model(false)};
    tx = older.begin("martin");
    tx.adjust(&Bill::credits, 1, 1);
    next_request(tx);
    CHECK_THROWS_AS(tx.commit(), UsageError);
    CHECK(server.rows("SELECT views + 10 * credits FROM bills WHERE id = 1") == Lines{"1"});
}

TEST_CASE_FIXTURE(Bills, "a counter that rules may read is checked, whatever an edit says that it depends on") {
    auto tx = db.begin("martin");
    tx.edit<Bill>(2, depends_on(&Bill::total)).period = Period{1, 2};
    meanwhile([](BusinessTransaction& other) { other.edit<Bill>(2).credits = 5; });
    CHECK_THROWS_AS(tx.commit(), Conflict);
}

TEST_CASE_FIXTURE(Bills, "a key cannot be derived, and only a counter can be ignored") {
    Model model;
    auto bills = model.entity<Bill>("bills");
    bills.key(&Bill::id, "id").derived(&Bill::id, "id", [](const Bill&) { return 1; });
    CHECK_THROWS_AS(bills.rules_ignore(&Bill::id), UsageError);
    CHECK_CONTAINS(thrown<UsageError>([&] { Database{server.url(), model}; }).what(), "a derived column");
}

}  // namespace
}  // namespace holdfast::testing
