#include "shop.hpp"

#include <holdfast/mappers/json.hpp>

#include <variant>

namespace holdfast::testing {
namespace {

using nlohmann::json;

TEST_CASE_FIXTURE(Shop, "JSON matches children by key, and changes only what it names") {
    auto tx = db.begin("martin");
    auto& order = tx.edit<Order>(42);
    const json before = as_json(db, order);
    CHECK(before == R"({"id": 42, "customer_id": 7, "note": "rush", "order_lines": [
        {"id": 2, "item": "anchor", "quantity": 1, "line_remarks": [{"id": 1, "text": "galvanised"}]},
        {"id": 3, "item": "chain", "quantity": 5, "line_remarks": []}]})"_json);
    apply_json(db, order, before, {});
    CHECK(tx.changes().empty());

    const AllowedFields allowed{"note", "order_lines", "order_lines.item", "order_lines.quantity"};
    apply_json(db, order, R"({"order_lines": [{"id": 3}, {"id": 2, "quantity": 4}]})"_json, allowed);
    CHECK(order.lines.at(1).remarks.size() == 1);
    apply_json(db, order, R"({"note": null, "order_lines": [{"item": "oar", "quantity": 2},
        {"id": null, "item": "mast", "quantity": 1}, {"id": 2}]})"_json,
               allowed);
    apply_json(db, order, as_json(db, order), {});
    tx.commit();
    CHECK(server.rows("SELECT item || quantity FROM order_lines WHERE order_id = 42 ORDER BY id") ==
          Lines{"anchor4", "oar2", "mast1"});
    CHECK_FALSE(db.read<Order>(42).note);
}

TEST_CASE_FIXTURE(Shop, "bad JSON names its path and changes nothing") {
    auto order = db.read<Order>(42);
    const json before = as_json(db, order);
    const auto refused_at = [&](const std::string& fields, const AllowedFields& allowed) {
        const json input = json::parse(R"({"note": "changed", )" + fields + "}");
        const auto error = thrown<ValueError>([&] { apply_json(db, order, input, allowed); });
        CHECK(as_json(db, order) == before);
        CHECK_CONTAINS(error.what(), error.facts().column);
        return error.facts().column;
    };
    CHECK(refused_at(R"("customer_id": 8)", {"note"}) == "/customer_id");
    CHECK(refused_at(R"("id": 43)", {"*"}) == "/id");
    CHECK(refused_at(R"("version": 1)", {"*"}) == "/version");
    CHECK(refused_at(R"("order_lines": {})", {"*"}) == "/order_lines");
    CHECK(refused_at(R"("order_lines": [7])", {"*"}) == "/order_lines/0");
    CHECK(refused_at(R"("order_lines": [{"id": 2}, {"id": 2}])", {"*"}) == "/order_lines/1");
    CHECK(refused_at(R"("order_lines": [{"id": 2}])", {"note", "order_lines.quantity"}) == "/order_lines");
    CHECK(refused_at(R"("order_lines": [{"id": 1}])", {"note", "order_lines"}) == "/order_lines/0/id");
    for (const std::string quantity : {"null", "1.5", "\"1\"", "3000000000", "[1]"}) {
        CHECK(refused_at(R"("order_lines": [{"id": 3, "quantity": )" + quantity + "}]", {"*"}) ==
              "/order_lines/0/quantity");
    }
    CHECK(refused_at(R"("order_lines": [{"item": "a\u0000"}])", {"*"}) == "/order_lines/0/item");
    CHECK_THROWS_AS(apply_json(db, order, json::array(), {"*"}), ValueError);
    CHECK_THROWS_AS(apply_json(db, order, before, {"order_lines.colour"}), UsageError);
}

struct Sail {
    double area{};
};
struct Motor {
    int power{};
};
struct Berth {
    std::string pier{};
};
struct Boat {
    std::int64_t id{};
    Decimal price{};
    bool afloat{};
    Timestamp built{};
    std::vector<std::vector<int>> grid{};
    Json papers{};
    std::variant<Sail, Motor> drive{};
    std::optional<Berth> berth{};
    std::vector<std::string> flags{};
};

TEST_CASE("every kind of member goes to JSON and back") {
    Model model;
    model.entity<Boat>("boats")
        .key(&Boat::id, "id")
        .column(&Boat::price, "price")
        .column(&Boat::afloat, "afloat")
        .column(&Boat::built, "built")
        .column(&Boat::grid, "grid")
        .column(&Boat::papers, "papers")
        .subtype<Sail>(&Boat::drive, "drive", "sail", [](auto& sail) { sail.column(&Sail::area, "area"); })
        .subtype<Motor>(&Boat::drive, "drive", "motor", [](auto& motor) { motor.column(&Motor::power, "power"); })
        .child(&Boat::berth, "berths", "boat_id", [](auto& berth) { berth.column(&Berth::pier, "pier"); })
        .links(&Boat::flags, "flags", "boat_id", "flag");
    const TestDatabase server{R"(
        CREATE TABLE boats (id bigint PRIMARY KEY, price numeric, afloat bool, built timestamptz, grid int[], papers jsonb,
                            drive text, area float8, power int);
        CREATE TABLE berths (boat_id bigint PRIMARY KEY REFERENCES boats, pier text);
        CREATE TABLE flags (boat_id bigint REFERENCES boats, flag text, PRIMARY KEY (boat_id, flag)))"};
    const Database db{server.url(), model};
    const json given = R"({"id": 9007199254740993, "price": "12345678901234567890.10", "afloat": true,
        "built": "2020-02-29T10:00:00.5Z", "grid": [[1, 2], [3, 4]], "papers": {"a": [null]}, "drive": "motor",
        "area": null, "power": 40, "berths": {"pier": "B"}, "flags": ["de", "fi"]})"_json;
    db.retry("martin", [&](BusinessTransaction& tx) { tx.add(from_json<Boat>(db, given, {"*"})); });
    Boat boat = db.select<Boat>().at(0);
    CHECK(as_json(db, boat).dump() == given.dump());

    const auto refused_at = [&](const std::string& text) {
        return thrown<ValueError>([&] { apply_json(db, boat, json::parse(text), {"*"}); }).facts().column;
    };
    CHECK(refused_at(R"({"price": 0.1})") == "/price");
    CHECK(refused_at(R"({"drive": "oars"})") == "/drive");
    CHECK(refused_at(R"({"drive": null})") == "/drive");
    CHECK(refused_at(R"({"area": 3})") == "/area");
    CHECK(refused_at(R"({"grid": [[1], [2, 3]]})") == "/grid");
    CHECK(refused_at(R"({"flags": ["de", 1]})") == "/flags/1");
    CHECK(refused_at(R"({"papers": )" + std::string(100'000, '[') + std::string(100'000, ']') + "}") == "/papers");

    boat.papers.text = "[0.12345678901234567890123]";
    apply_json(db, boat, as_json(db, boat), {"*"});
    CHECK(boat.papers.text == "[0.12345678901234567890123]");
    apply_json(db, boat, R"({"drive": "sail", "area": 0.1, "berths": null, "flags": ["se", "fi"]})"_json,
               {"drive", "area", "berths", "flags"});
    CHECK(std::get<Sail>(boat.drive).area == 0.1);
    CHECK_FALSE(boat.berth);
    CHECK(boat.flags == Lines{"se", "fi"});
}

}  // namespace
}  // namespace holdfast::testing
