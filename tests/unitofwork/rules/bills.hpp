#pragma once

#include "shop.hpp"

namespace holdfast::testing {

struct Item {
    std::int64_t id{};
    int quantity{};
    Decimal price{};
    Decimal amount{};
};

struct Period {
    int first{};
    int last{};
};

struct Bill {
    std::int64_t id{};
    std::vector<Item> items{};
    Decimal total{};
    std::optional<Period> period{};
    int views{};
    int credits{};
};

inline Model bill_model(bool with_rules = true) {
    const auto sum = [](const Bill& bill) {
        Decimal total;
        for (const Item& item : bill.items) {
            total += item.amount;
        }
        return total;
    };
    Model model;
    auto bills = model.entity<Bill>("bills");
    bills.key(&Bill::id, "id").counter(&Bill::views, "views").counter(&Bill::credits, "credits");
    bills.embedded(&Bill::period, [&](Mapping<Period>& period) {
        period.column(&Period::first, "first").column(&Period::last, "last");
        if (with_rules) {
            period.rule("A period runs forwards", [](const Period& own) { return own.first <= own.last; });
        }
    });
    bills.children(&Bill::items, "items", "bill_id", [&](Mapping<Item>& item) {
        item.key(&Item::id, "id").column(&Item::quantity, "quantity").column(&Item::price, "price");
        if (with_rules) {
            item.derived(&Item::amount, "amount", [](const Item& own) { return own.price * own.quantity; })
                .rule("A quantity is positive", [](const Item& own) { return own.quantity > 0; });
        } else {
            item.column(&Item::amount, "amount");
        }
    });
    if (with_rules) {
        bills.derived(&Bill::total, "total", sum)
            .rule("A bill is at most 100", [](const Bill& bill) { return bill.total <= 100; })
            .rules_ignore(&Bill::views);
    } else {
        bills.column(&Bill::total, "total");
    }
    return model;
}

/// Bill 1 has items 1 (1 at 10.00) and 2 (1 at 20.00). Bill 2 is empty, and bill 3 is older than the rules.
struct Bills : Shop {
    Bills()
        : Shop{bill_model(), {}, R"(;
        CREATE TABLE bills (id bigserial PRIMARY KEY, total numeric(9, 2) NOT NULL, first int, last int,
                            views int NOT NULL DEFAULT 0, credits int NOT NULL DEFAULT 0);
        CREATE TABLE items (id bigserial PRIMARY KEY, bill_id bigint NOT NULL REFERENCES bills, quantity int NOT NULL,
                            price numeric(9, 2) NOT NULL, amount numeric(9, 2) NOT NULL);
        INSERT INTO bills (total, first, last) VALUES (30, NULL, NULL), (0, NULL, NULL), (0, 2, 1);
        INSERT INTO items (bill_id, quantity, price, amount) VALUES (1, 1, 10, 10), (1, 1, 20, 20);)"} {}

    Lines totals() { return server.rows("SELECT total FROM bills ORDER BY id"); }
};

}  // namespace holdfast::testing
