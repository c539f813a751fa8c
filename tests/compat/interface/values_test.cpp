#include "site.hpp"

#include <sstream>
#include <unordered_set>

namespace shop {

TEST_CASE("interface: decimals") {
    Decimal price{"1.50"};
    price += 2;
    price -= Decimal{"0.25"};
    price *= 2;
    CHECK(price.str() == "6.50");
    CHECK(price.scale() == 2);
    CHECK((-price + price * 3 - 1).to_int64() == 12);
    CHECK(price > Decimal{});
    CHECK_FALSE(Decimal{"NaN"}.is_finite());
    CHECK(price.divide(3, 2).str() == "2.17");
    CHECK(price.divide(3, 2, Rounding::down).str() == "2.16");
    CHECK(std::unordered_set<Decimal>{price, Decimal{"6.5"}}.size() == 1);

    std::ostringstream rounded;
    rounded << price.round(0);
    for (const Rounding rounding :
         {Rounding::half_up, Rounding::half_even, Rounding::down, Rounding::up, Rounding::floor, Rounding::ceiling}) {
        rounded << (-price).round(0, rounding);
    }
    CHECK(rounded.str() == "7-7-6-6-7-7-6");
}

TEST_CASE("interface: text forms") {
    CHECK(to_value(std::nullopt) == Value{});
    CHECK(to_value(Mood::sad) == "sad");
    CHECK(to_value(Money{Decimal{"2.50"}}) == "2.50");
    CHECK(to_value(Bytes{std::byte{0xff}}) == "\\xff");
    CHECK(to_value(Json{.text = "[1]"}) == "[1]");
    CHECK(to_value(2026y / 1 / 2) == "2026-01-02");
    CHECK(to_value(Timestamp{Date{2026y / 1 / 2} + 90min}) == "2026-01-02 01:30:00+00");
    CHECK(to_value(LocalTimestamp::max()) == "infinity");
    CHECK(to_value(TimeOfDay{90min}) == "01:30:00");
    CHECK(to_value(std::vector<std::vector<int>>{{1}, {2}}) == "{{1},{2}}");

    CHECK(from_value<Interval>("P1M2DT3S") ==
          Interval{.months = std::chrono::months{1}, .days = std::chrono::days{2}, .time = 3s});
    CHECK(from_value<std::chrono::seconds>("PT1M") == 60s);
    CHECK(from_value<Uuid>("01000000-0000-0000-0000-000000000000") == Uuid{.bytes = {1}});
    CHECK(Uuid::random() != Uuid::random());
    CHECK_FALSE(from_value<std::optional<int>>(ValueView{}));
    CHECK_THROWS_AS(from_value<std::int16_t>("70000"), ValueError);
    CHECK(quote_identifier("a\"b") == "\"a\"\"b\"");
}

TEST_CASE_FIXTURE(Site, "interface: every type of column is read and written") {
    const auto first = db.read<Specimen>(1);
    CHECK(first.words == "Zoë \"q\" \\");
    CHECK(first.day == Date{-43y / 3 / 15});
    CHECK(first.list == std::vector<Value>{"a b", std::nullopt, ""});

    db.retry("martin", [&](BusinessTransaction& tx) {
        vary(tx.edit<Specimen>(2));
        Specimen copy = first;
        copy.id = 5;
        tx.add(copy);
    });
    CHECK(plain.value<int>("SELECT count(DISTINCT to_jsonb(s) - 'id') FROM specimens s WHERE id IN (1, 5)") == 1);
    CHECK(plain.value(select_specimen + "2") == varied_specimen);
}

}  // namespace shop
