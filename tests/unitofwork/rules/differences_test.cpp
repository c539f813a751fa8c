#include "shop.hpp"

#include <algorithm>

namespace holdfast::testing {
namespace {

TEST_CASE_FIXTURE(Shop, "differences give typed values, and added and removed children as objects") {
    auto tx = db.begin("martin");
    Order& order = tx.edit<Order>(42);
    order.note.reset();
    order.lines.at(1).quantity = 6;
    order.lines.at(0) = {.item = "oar, quantity = 9", .quantity = 2};
    const std::vector<Difference> found = tx.changes().at(0).differences;

    const auto note = values_of(db, found.at(0), &Order::note).value();
    CHECK(note.base == "rush");
    CHECK_FALSE(note.mine);
    CHECK_FALSE(values_of(db, found.at(0), &Line::quantity));
    CHECK_FALSE(objects_of<Order>(db, found.at(0)));

    Lines told;
    for (const Difference& difference : found) {
        if (const auto quantity = values_of(db, difference, &Line::quantity)) {
            told.push_back("by " + std::to_string(*quantity->mine - *quantity->base));
        } else if (const auto line = objects_of<Line>(db, difference)) {
            told.push_back(line->mine ? "added " + line->mine->item : "removed " + line->base->remarks.at(0).text);
        }
    }
    std::ranges::sort(told);
    CHECK(told == Lines{"added oar, quantity = 9", "by 1", "removed galvanised"});
}

TEST_CASE_FIXTURE(Shop, "a clash keeps its objects through a draft and a second merge") {
    auto tx = db.begin("martin");
    tx.edit<Order>(42).lines.pop_back();
    for (const int quantity : {7, 8}) {
        meanwhile([&](BusinessTransaction& other) { other.edit<Order>(42).lines.at(1).quantity = quantity; });
        tx.rebase();
        next_request(tx);
        const auto line = objects_of<Line>(db, tx.clashes().at(0).differences.at(0)).value();
        CHECK(line.base.value().quantity == 5);
        CHECK_FALSE(line.mine);
        CHECK(line.theirs.value().quantity == quantity);
    }
}

}  // namespace
}  // namespace holdfast::testing
