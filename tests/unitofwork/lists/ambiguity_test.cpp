#include "office.hpp"
#include "shown.hpp"

namespace holdfast::testing::office {
namespace {

struct ForOrder {
    int id{};
};

struct ForRegion {
    int id{};
};

struct Memo {
    int id{};
    int order_id{};
    std::variant<ForOrder, ForRegion> subject{};
};

/// Two subtypes share the column `subject`. `about_region` maps the second.
Database open_memos(Office& office, const std::function<void(Mapping<ForRegion>&)>& about_region) {
    office.server.run("CREATE TABLE IF NOT EXISTS memos (id int PRIMARY KEY, order_id int, kind text, subject int)");
    Model model = office_model();
    model.entity<Memo>("memos")
        .key(&Memo::id, "id")
        .column(&Memo::order_id, "order_id")
        .reference<Order>(&Memo::order_id)
        .subtype<ForOrder>(&Memo::subject, "kind", "order", [](auto& about) { about.column(&ForOrder::id, "subject"); })
        .subtype<ForRegion>(&Memo::subject, "kind", "region", about_region);
    return {office.server.url(), model};
}

TEST_CASE_FIXTURE(Office, "a column that means different things in two subtypes is not followed, nor half derived") {
    const Database memos = open_memos(
        *this, [](auto& about) { about.column(&ForRegion::id, "subject").template reference<Region>(&ForRegion::id); });
    CHECK_CONTAINS(thrown<UsageError>([&] { memos.count<Region>(referenced_by<Region>(&ForRegion::id)); }).what(),
                   "other subtypes share");

    const auto derive = [](Mapping<ForRegion>& about) {
        about.derived(&ForRegion::id, "subject", [](const ForRegion&) { return 1; });
    };
    CHECK_CONTAINS(thrown<UsageError>([&] { open_memos(*this, derive); }).what(), "but not in all");
}

TEST_CASE_FIXTURE(Office, "children behind a reference are summed for each row that refers, but not across such rows") {
    const Database memos = open_memos(*this, [](auto& about) { about.column(&ForRegion::id, "subject"); });
    server.run("INSERT INTO memos VALUES (1, 1, 'order', 1), (2, 1, 'order', 1)");
    const auto units = sum(field(&Memo::order_id, &Order::lines, &Line::quantity));
    CHECK(shown(memos, Query<Memo>{}, field(&Memo::id), units) == Shown{"1|11", "2|11"});
    CHECK_CONTAINS(thrown<UsageError>([&] { shown(memos, Query<Memo>{}, field(&Memo::order_id), units); }).what(),
                   "more than once");
}

}  // namespace
}  // namespace holdfast::testing::office
