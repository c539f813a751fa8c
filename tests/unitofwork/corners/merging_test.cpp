#include "shop.hpp"

#include <algorithm>

namespace holdfast::testing {
namespace {

struct Leg {
    int id{};
    int miles{};
    const int unmapped = 0;  // so that a leg cannot be assigned
};

struct Voyage {
    int id{};
    std::vector<int> ports{};
    std::vector<Leg> legs{};
};

Model voyage_model() {
    Model model;
    model.entity<Voyage>("voyages")
        .key(&Voyage::id, "id")
        .links(&Voyage::ports, "calls", "voyage", "port")
        .children(&Voyage::legs, "legs", "voyage",
                  [](auto& leg) { leg.key(&Leg::id, "id").column(&Leg::miles, "miles").position("place"); });
    return model;
}

struct Voyages : Shop {
    Voyages()
        : Shop{voyage_model(), {}, R"(
            CREATE TABLE voyages (id int PRIMARY KEY);
            CREATE TABLE calls (voyage int, port int, PRIMARY KEY (voyage, port));
            CREATE TABLE legs (voyage int, id int, miles int NOT NULL, place int NOT NULL, PRIMARY KEY (voyage, id));
            INSERT INTO voyages VALUES (1);
            INSERT INTO legs VALUES (1, 1, 10, 1), (1, 2, 20, 2), (1, 3, 30, 3))"} {}

    std::string legs() { return server.value("SELECT string_agg(id || ':' || miles, ' ' ORDER BY place) FROM legs"); }
};

void resolve_each(BusinessTransaction& tx, const std::vector<Clash>& clashes) {
    for (const Clash& clash : clashes) {
        tx.resolve(clash.id, Resolution::take_theirs);
    }
}

}  // namespace

TEST_CASE_FIXTURE(Voyages, "the same link, the same child and the same order on both sides are no clash") {
    const auto change = [](BusinessTransaction& side, int own_port) {
        Voyage& voyage = side.edit<Voyage>(1);
        voyage.ports = {5, own_port};
        voyage.legs = std::vector<Leg>{{3, 30}, {2, 20}, {1, 10}, {4, 40}};
    };
    auto tx = db.begin("martin");
    change(tx, 6);
    meanwhile([&](BusinessTransaction& other) { change(other, 7); });
    CHECK(tx.rebase().empty());
    tx.commit();
    CHECK(db.read<Voyage>(1).ports == std::vector{5, 6, 7});
    CHECK(legs() == "3:30 2:20 1:10 4:40");
}

TEST_CASE_FIXTURE(Voyages, "their side is taken row by row, of children that cannot be assigned") {
    auto tx = db.begin("martin");
    tx.edit<Voyage>(1).legs = std::vector<Leg>{{1, 11}, {3, 31}};
    server.run("DELETE FROM legs WHERE id = 1; UPDATE legs SET miles = miles + 2");
    resolve_each(tx, tx.rebase());
    tx.commit();
    CHECK(legs() == "2:22 3:32");
}

TEST_CASE_FIXTURE(Shop, "the user may rearrange children between two resolutions") {
    auto tx = db.begin("martin");
    Order& order = tx.edit<Order>(42);
    order.lines[0].quantity = order.lines[1].quantity = 8;
    server.run("UPDATE order_lines SET quantity = 10 + id");
    const std::vector<Clash> clashes = tx.rebase();
    tx.resolve(clashes.at(0).id, Resolution::take_theirs);
    SUBCASE("moving them") {
        std::swap(order.lines[0], order.lines[1]);
    }
    SUBCASE("adding some") {
        order.lines.insert(order.lines.begin(), 2, Line{.item = "oar", .quantity = 1});
    }
    tx.resolve(clashes.at(1).id, Resolution::take_theirs);
    tx.commit();
    CHECK(server.rows("SELECT quantity FROM order_lines WHERE id IN (2, 3) ORDER BY id") == Lines{"12", "13"});
}

// If each resolution went through all the work, these would take many minutes.
TEST_CASE_FIXTURE(Shop, "thousands of clashes are resolved one by one") {
    server.run("INSERT INTO orders SELECT n, 8 FROM generate_series(100, 2099) n");
    server.run("INSERT INTO order_lines SELECT n, 43, 'nail', 1 FROM generate_series(100, 3099) n");
    auto tx = db.begin("martin");
    for (Order& order : tx.edit_all<Order>(field(&Order::id) >= 43)) {
        order.note = "mine";
        std::erase_if(order.lines, [](const Line& line) { return line.id % 3 == 0; });
        std::ranges::for_each(order.lines, [](Line& line) { line.quantity = 2; });
    }
    server.run(
        "UPDATE orders SET note = 'theirs'; UPDATE order_lines SET quantity = 3;"
        "DELETE FROM order_lines WHERE order_id = 43 AND id % 3 = 1");
    const std::vector<Clash> clashes = tx.rebase();
    CHECK(clashes.size() == 5001);
    resolve_each(tx, clashes);
    CHECK(tx.changes().empty());
}

}  // namespace holdfast::testing
