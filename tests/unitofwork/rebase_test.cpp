#include "shop.hpp"

namespace holdfast::testing {
namespace {

using OrderEdit = std::function<void(Order&)>;

std::string summary_of(const Order& order) {
    std::string text = order.note.value_or("-") + ":";
    for (const Line& line : order.lines) {
        text += " " + line.item + "*" + std::to_string(line.quantity);
        for (const Remark& remark : line.remarks) {
            text += "(" + remark.text + ")";
        }
    }
    return text;
}

/// Two edits of order 42, which starts as "rush: anchor*1(galvanised) chain*5".
struct Collision {
    std::string name;
    OrderEdit mine;
    OrderEdit theirs;
    std::optional<Clash::Kind> clash;
    std::string if_mine;
    std::string if_theirs{};
};

void check_collisions(Shop& shop, const std::vector<Collision>& collisions) {
    const auto original = shop.db.read<Order>(42);
    for (const Collision& collision : collisions) {
        for (const Resolution resolution : {Resolution::keep_mine, Resolution::take_theirs}) {
            CAPTURE(collision.name);
            CAPTURE(resolution);
            shop.meanwhile([&](BusinessTransaction& tx) { tx.edit<Order>(42) = original; });
            auto tx = shop.db.begin("martin");
            collision.mine(tx.edit<Order>(42));
            shop.meanwhile([&](BusinessTransaction& other) { collision.theirs(other.edit<Order>(42)); });
            CHECK_THROWS_AS(tx.commit(), Conflict);

            const std::vector<Clash> clashes = tx.rebase();
            CHECK(summary_of(tx.read<Order>(42)) == collision.if_mine);
            REQUIRE(clashes.size() == (collision.clash ? 1 : 0));
            if (collision.clash) {
                CHECK(clashes[0].kind == collision.clash);
                CHECK(clashes[0].differences.size() == 1);
                shop.next_request(tx);
                shop.server.run("UPDATE orders SET version = version + 1");
                REQUIRE(tx.rebase().size() == 1);
                CHECK_THROWS_AS(tx.commit(), UsageError);
                tx.resolve(clashes[0].id, resolution);
            }
            tx.commit();
            const bool theirs = collision.clash && resolution == Resolution::take_theirs;
            CHECK(summary_of(shop.db.read<Order>(42)) == (theirs ? collision.if_theirs : collision.if_mine));
        }
    }
}

OrderEdit noting(const std::optional<std::string>& note) {
    return [=](Order& order) { order.note = note; };
}

OrderEdit ordering(std::size_t line, int quantity) {
    return [=](Order& order) { order.lines.at(line).quantity = quantity; };
}

OrderEdit remarking(const std::string& text) {
    return [=](Order& order) { order.lines.at(0).remarks.at(0).text = text; };
}

OrderEdit appending(std::int64_t id, const std::string& item) {
    return [=](Order& order) { order.lines.push_back({.id = id, .item = item, .quantity = 1}); };
}

OrderEdit moving_first_to(std::ptrdiff_t place) {
    return [=](Order& order) { std::iter_swap(order.lines.begin(), order.lines.begin() + place); };
}

void drop_first_line(Order& order) {
    order.lines.erase(order.lines.begin());
}

void drop_remarks(Order& order) {
    order.lines.at(0).remarks.clear();
}

void add_remark(Order& order) {
    order.lines.at(0).remarks.push_back({.text = "new"});
}

}  // namespace

TEST_CASE_FIXTURE(Shop, "rebase merges edits that do not touch") {
    check_collisions(*this,
                     {{"root and child", noting("slow"), ordering(1, 6), {}, "slow: anchor*1(galvanised) chain*6"},
                      {"two children", ordering(0, 2), ordering(1, 6), {}, "rush: anchor*2(galvanised) chain*6"},
                      {"child and its child", ordering(0, 2), remarking("zinc"), {}, "rush: anchor*2(zinc) chain*5"},
                      {"both add",
                       appending(60, "oar"),
                       appending(50, "sail"),
                       {},
                       "rush: anchor*1(galvanised) chain*5 sail*1 oar*1"},
                      {"I remove", drop_first_line, ordering(1, 6), {}, "rush: chain*6"},
                      {"they remove", ordering(1, 6), drop_first_line, {}, "rush: chain*6"},
                      {"grandchildren come and go", add_remark, drop_remarks, {}, "rush: anchor*1(new) chain*5"}});
}

TEST_CASE_FIXTURE(Shop, "a field that both changed clashes, even if they agree") {
    const auto kind = Clash::Kind::field;
    check_collisions(*this, {{"root", noting("slow"), noting({}), kind, "slow: anchor*1(galvanised) chain*5",
                              "-: anchor*1(galvanised) chain*5"},
                             {"equal", ordering(1, 6), ordering(1, 6), kind, "rush: anchor*1(galvanised) chain*6",
                              "rush: anchor*1(galvanised) chain*6"},
                             {"grandchild", remarking("zinc"), remarking("tin"), kind, "rush: anchor*1(zinc) chain*5",
                              "rush: anchor*1(tin) chain*5"}});
}

TEST_CASE_FIXTURE(Shop, "a child clashes when one side removed it and the other changed it, or both added it") {
    const auto kind = Clash::Kind::row;
    check_collisions(
        *this,
        {{"I remove", drop_first_line, ordering(0, 2), kind, "rush: chain*5", "rush: anchor*2(galvanised) chain*5"},
         {"they remove", ordering(0, 2), drop_first_line, kind, "rush: anchor*2(galvanised) chain*5", "rush: chain*5"},
         {"I remove its parent", drop_first_line, add_remark, kind, "rush: chain*5",
          "rush: anchor*1(galvanised)(new) chain*5"},
         {"they remove its parent", remarking("zinc"), drop_first_line, kind, "rush: anchor*1(zinc) chain*5",
          "rush: chain*5"},
         {"grandchild", remarking("zinc"), drop_remarks, kind, "rush: anchor*1(zinc) chain*5",
          "rush: anchor*1 chain*5"},
         {"both add", appending(50, "oar"), appending(50, "sail"), kind, "rush: anchor*1(galvanised) chain*5 oar*1",
          "rush: anchor*1(galvanised) chain*5 sail*1"}});
}

TEST_CASE("rebase keeps the order that either side gave to children, and clashes if both did") {
    Model model;
    model.entity<Order>("orders")
        .key(&Order::id, "id")
        .version("version")
        .children(&Order::lines, "order_lines", "order_id", [](auto& line) {
            line.key(&Line::id, "id").column(&Line::item, "item").column(&Line::quantity, "quantity");
            line.position("place");
        });
    Shop shop{model,
              {},
              "INSERT INTO order_lines VALUES (4, 42, 'buoy', 1); ALTER TABLE order_lines ADD place integer;"
              "UPDATE order_lines SET place = id - 1; DELETE FROM line_remarks"};
    const OrderEdit prepending = [](Order& order) {
        order.lines.insert(order.lines.begin(), {.item = "oar", .quantity = 1});
    };
    check_collisions(
        shop,
        {{"mine", moving_first_to(2), ordering(0, 2), {}, "-: buoy*1 chain*5 anchor*2"},
         {"theirs", ordering(0, 2), moving_first_to(2), {}, "-: buoy*1 chain*5 anchor*2"},
         {"they remove", moving_first_to(2), drop_first_line, {}, "-: buoy*1 chain*5"},
         {"I remove", drop_first_line, moving_first_to(2), {}, "-: buoy*1 chain*5"},
         {"both insert", prepending, appending(0, "sail"), {}, "-: oar*1 anchor*1 chain*5 buoy*1 sail*1"},
         {"both insert, reversed", appending(0, "sail"), prepending, {}, "-: oar*1 anchor*1 chain*5 buoy*1 sail*1"},
         {"both", moving_first_to(1), moving_first_to(2), Clash::Kind::order, "-: chain*5 anchor*1 buoy*1",
          "-: buoy*1 chain*5 anchor*1"}});
}

TEST_CASE_FIXTURE(Shop, "a root clashes when one side removed it and the other changed it") {
    auto tx = db.begin("martin");
    const auto change = [](BusinessTransaction& side) { side.edit<Order>(42).lines[1].quantity = 6; };
    const auto remove = [](BusinessTransaction& side) { side.remove<Order>(42); };
    bool i_remove = false;
    Resolution resolution = Resolution::keep_mine;
    SUBCASE("mine is changed and kept") {}
    SUBCASE("mine is changed and given up") {
        resolution = Resolution::take_theirs;
    }
    SUBCASE("mine is removed and kept") {
        i_remove = true;
    }
    SUBCASE("mine is removed and given up") {
        i_remove = true;
        resolution = Resolution::take_theirs;
    }
    i_remove ? remove(tx) : change(tx);
    i_remove ? meanwhile(change) : meanwhile(remove);
    const Clash clash = tx.rebase().at(0);
    CHECK(clash.kind == Clash::Kind::row);
    CHECK(clash.table + "/" + clash.key == "orders/42");
    next_request(tx);
    tx.resolve(clash.id, resolution);
    const bool stays = i_remove == (resolution == Resolution::take_theirs);
    CHECK((tx.find<Order>(42) != nullptr) == stays);
    next_request(tx);
    tx.commit();
    const auto stored = db.find<Order>(42);
    CHECK((stored ? summary_of(*stored) : "gone") == (stays ? "rush: anchor*1(galvanised) chain*6" : "gone"));
}

TEST_CASE_FIXTURE(Shop, "a root that both added clashes") {
    auto tx = db.begin("martin");
    REQUIRE(tx.find<Product>("oar") == nullptr);
    const Product& oar = tx.add(Product{.code = "oar", .name = "Mine"});
    meanwhile([](BusinessTransaction& other) { other.add(Product{.code = "oar", .name = "Theirs"}); });
    tx.rebase();
    meanwhile([](BusinessTransaction& other) { other.edit<Product>("oar").price = Decimal{3}; });
    REQUIRE(tx.rebase().size() == 1);
    const Clash clash = tx.clashes().at(0);
    CHECK(clash.kind == Clash::Kind::row);
    CHECK(clash.changed_by == "other");
    std::string expected = "Mine";
    SUBCASE("keep mine") {
        tx.resolve(clash.id, Resolution::keep_mine);
    }
    SUBCASE("take theirs") {
        tx.resolve(clash.id, Resolution::take_theirs);
        expected = "Theirs";
    }
    CHECK(oar.name == expected);
    tx.commit();
    CHECK(server.rows("SELECT name, created_by FROM products WHERE code = 'oar'") == Lines{expected + "|other"});
}

TEST_CASE_FIXTURE(Shop, "stale reads and queries show the new state, and must be accepted") {
    auto tx = db.begin("martin");
    tx.edit<Order>(42).note = "approved";
    const Customer& buyer = tx.read<Customer>(7);
    tx.read<Order>(41);
    tx.find<Product>("oar");
    tx.count<Product>();
    meanwhile([](BusinessTransaction& other) {
        other.edit<Customer>(7).credit_limit = Decimal{1};
        other.remove<Order>(41);
        other.add(Product{.code = "oar", .name = "Oar"});
    });
    const std::vector<Clash> clashes = tx.rebase();
    REQUIRE(clashes.size() == 4);
    CHECK(buyer.credit_limit == Decimal{1});
    CHECK(tx.find<Order>(41) == nullptr);
    CHECK(tx.read<Product>("oar").name == "Oar");
    next_request(tx);
    for (const Clash& clash : clashes) {
        CHECK(clash.kind == (clash.key.empty() ? Clash::Kind::stale_query : Clash::Kind::stale_read));
        CHECK_THROWS_AS(tx.commit(), UsageError);
        CHECK_THROWS_AS(tx.resolve(clash.id, Resolution::keep_mine), UsageError);
        tx.accept(clash.id);
        CHECK_THROWS_AS(tx.accept(clash.id), NotFound);
    }
    SUBCASE("and are then current") {
        CHECK_NOTHROW(tx.commit());
    }
    SUBCASE("and are still checked") {
        meanwhile([](BusinessTransaction& other) {
            other.edit<Customer>(7).credit_limit = Decimal{2};
            other.add(Order{.id = 41, .customer_id = 7});
            other.remove<Product>("oar");
        });
        CHECK(thrown<Conflict>([&] { tx.commit(); }).stale().size() == 4);
    }
}

TEST_CASE_FIXTURE(Shop, "a second rebase brings an open clash up to date") {
    auto tx = db.begin("martin");
    const Order& order = tx.edit<Order>(42);
    tx.edit<Order>(42).note = "mine";
    meanwhile([](BusinessTransaction& other) { other.edit<Order>(42).note = "second"; });
    const Clash first = tx.rebase().at(0);
    CHECK_THROWS_AS(tx.accept(first.id), UsageError);
    std::string theirs = "second";
    SUBCASE("when they changed the field again") {
        theirs = "third";
        meanwhile([](BusinessTransaction& other) { other.edit<Order>(42).note = "third"; });
    }
    SUBCASE("when they changed something else") {
        meanwhile([](BusinessTransaction& other) { other.edit<Order>(42).lines.clear(); });
    }
    const std::vector<Clash> clashes = tx.rebase();
    REQUIRE(clashes.size() == 1);
    CHECK(clashes[0].differences.at(0).base == "rush");
    CHECK(clashes[0].differences.at(0).mine == "mine");
    CHECK(clashes[0].differences.at(0).theirs == theirs);
    CHECK((clashes[0].id == first.id) == (theirs == "second"));
    tx.resolve(clashes[0].id, Resolution::take_theirs);
    CHECK(order.note == theirs);
    CHECK(tx.changes().empty());
}

TEST_CASE_FIXTURE(Shop, "a second rebase does not settle an open clash behind the user's back") {
    auto tx = db.begin("martin");
    tx.edit<Order>(42).lines[1].quantity = 6;
    meanwhile([](BusinessTransaction& other) { other.edit<Order>(42).lines[1].quantity = 6; });
    tx.rebase();
    SUBCASE("by a change") {
        meanwhile([](BusinessTransaction& other) { other.edit<Order>(42).lines[1].quantity = 7; });
    }
    SUBCASE("by a removal") {
        meanwhile([](BusinessTransaction& other) { other.edit<Order>(42).lines.pop_back(); });
    }
    const std::vector<Clash> clashes = tx.rebase();
    REQUIRE(clashes.size() == 1);
    tx.resolve(clashes[0].id, Resolution::keep_mine);
    tx.commit();
    CHECK(summary_of(db.read<Order>(42)) == "rush: anchor*1(galvanised) chain*6");
}

TEST_CASE_FIXTURE(Shop, "a stale read that is still open shows all that has changed since the read") {
    auto tx = db.begin("martin");
    tx.read<Customer>(7);
    meanwhile([](BusinessTransaction& other) { other.edit<Customer>(7).credit_limit = Decimal{1}; });
    const std::string outdated = tx.rebase().at(0).id;
    meanwhile([](BusinessTransaction& other) { other.edit<Customer>(7).name = "Adele"; });
    REQUIRE(tx.rebase().size() == 1);
    CHECK(tx.clashes()[0].differences.size() == 2);
    CHECK_THROWS_AS(tx.accept(outdated), NotFound);
}

TEST_CASE_FIXTURE(Shop, "after a stale ETag every field that differs clashes, since the base is unknown") {
    auto form = db.begin("martin");
    const ETag etag = form.etag(form.read<Product>("rope"));
    meanwhile([](BusinessTransaction& other) { other.edit<Product>("rope").name = "Sisal"; });
    auto tx = db.begin("martin");
    Product& rope = tx.edit<Product>("rope", etag);
    rope.name = "Rope";
    rope.price = Decimal{5};
    CHECK_THROWS_AS(tx.commit(), Conflict);
    for (const Clash& clash : tx.rebase()) {
        CHECK_THROWS_AS(tx.commit(), UsageError);
        REQUIRE(clash.kind == Clash::Kind::field);
        tx.resolve(clash.id,
                   clash.differences.at(0).column == "name" ? Resolution::take_theirs : Resolution::keep_mine);
    }
    tx.commit();
    CHECK(server.rows("SELECT name, price FROM products WHERE code = 'rope'") == Lines{"Sisal|5.00"});
}

TEST_CASE_FIXTURE(Shop, "a removal under a stale ETag clashes") {
    auto form = db.begin("martin");
    const ETag etag = form.etag(form.read<Order>(43));
    meanwhile([](BusinessTransaction& other) { other.edit<Order>(43).note = "keep"; });
    auto tx = db.begin("martin");
    tx.remove<Order>(43, etag);
    tx.resolve(tx.rebase().at(0).id, Resolution::take_theirs);
    tx.commit();
    CHECK(db.read<Order>(43).note == "keep");
}

TEST_CASE_FIXTURE(Shop, "adjustments and pending numbers come through a rebase once") {
    auto tx = db.begin("martin");
    tx.edit<Product>("rope").name = "Hemp";
    tx.adjust(&Product::stock, "rope", Decimal{-1});
    tx.assign_number(tx.edit<Order>(43), &Order::customer_id, "buyers");
    db.start_numbers_at("buyers", 7);
    meanwhile([](BusinessTransaction& other) {
        other.adjust(&Product::stock, "rope", Decimal{-2});
        other.edit<Order>(43).note = "theirs";
    });
    CHECK_THROWS_AS(tx.commit(), Conflict);
    for (const Clash& clash : tx.rebase()) {
        tx.accept(clash.id);
    }
    tx.commit();
    CHECK(server.rows("SELECT name, stock FROM products WHERE code = 'rope'") == Lines{"Hemp|7"});
    CHECK(server.rows("SELECT customer_id, note FROM orders WHERE id = 43") == Lines{"7|theirs"});
}

TEST_CASE_FIXTURE(Shop, "a pending number clashes with one that another gave meanwhile") {
    const auto number = [](BusinessTransaction& side) {
        side.assign_number(side.edit<Product>("rope"), &Product::stock, "serials");
    };
    auto tx = db.begin("martin");
    number(tx);
    meanwhile(number);
    const Clash clash = tx.rebase().at(0);
    int expected = 1;
    SUBCASE("take theirs") {
        tx.resolve(clash.id, Resolution::take_theirs);
    }
    SUBCASE("keep mine") {
        tx.resolve(clash.id, Resolution::keep_mine);
        expected = 2;
    }
    tx.commit();
    CHECK(db.read<Product>("rope").stock == expected);
}

}  // namespace holdfast::testing
