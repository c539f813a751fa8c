#include "run_holdfast.hpp"

#include <holdfast/holdfast.hpp>
#include <holdfast/testing/shared_memory.hpp>

#include <algorithm>
#include <list>
#include <random>
#include <sstream>

namespace holdfast::testing {
namespace {

struct InvoiceLine {
    int id{};
    int track{};
    Decimal price{};
    int quantity{};
};

struct Invoice {
    int id{};
    LocalTimestamp date{};
    Decimal total{};
    std::vector<InvoiceLine> lines{};
};

Model chinook_model() {
    Model model;
    model.entity<Invoice>("invoice")
        .key(&Invoice::id, "invoice_id")
        .column(&Invoice::date, "invoice_date")
        .column(&Invoice::total, "total")
        .children(&Invoice::lines, "invoice_line", "invoice_id", [](auto& line) {
            line.key(&InvoiceLine::id, "invoice_line_id")
                .column(&InvoiceLine::track, "track_id")
                .column(&InvoiceLine::price, "unit_price")
                .column(&InvoiceLine::quantity, "quantity");
        });
    return model;
}

struct OrderDetail {
    std::int16_t product{};
    float price{};
    std::int16_t quantity{};
    float discount{};
};

struct NorthwindOrder {
    std::int16_t id{};
    std::optional<float> freight{};
    std::vector<OrderDetail> details{};
};

Model northwind_model() {
    Model model;
    model.entity<NorthwindOrder>("orders")
        .key(&NorthwindOrder::id, "order_id")
        .column(&NorthwindOrder::freight, "freight")
        .children(&NorthwindOrder::details, "order_details", "order_id", [](auto& detail) {
            detail.key(&OrderDetail::product, "product_id")
                .column(&OrderDetail::price, "unit_price")
                .column(&OrderDetail::quantity, "quantity")
                .column(&OrderDetail::discount, "discount");
        });
    return model;
}

void load_sample(const TestDatabase& server, const std::string& name) {
    const Finished loaded = run_holdfast(server.url(), {"migrate", "up", "--dir", samples() + '/' + name});
    REQUIRE_MESSAGE(loaded.exit_code == 0, loaded.errors);
}

constexpr int clerks = 4;

/// Each of four processes tries `rounds` edits; `edit` gets the number of the attempt and a random number.
/// All have loaded before any commits, so there are conflicts however the processes are scheduled.
/// Returns the attempts that were confirmed.
std::vector<int> race(const Database& db, int rounds,
                      const std::function<void(BusinessTransaction&, int, std::size_t)>& edit) {
    const ProcessBarrier loaded{clerks};
    std::list<ChildProcess> processes;
    for (int clerk = 0; clerk < clerks; ++clerk) {
        processes.emplace_back([&] {
            std::minstd_rand random{static_cast<unsigned>(clerk) + 1};
            const std::string user = "clerk " + std::to_string(clerk);
            for (int attempt = clerk * rounds; attempt < (clerk + 1) * rounds; ++attempt) {
                auto tx = db.begin(user);
                edit(tx, attempt, random() >> 8U);
                auto later = db.resume(tx.suspend(), user);
                if (attempt % 10 == 0) {
                    loaded.arrive_and_wait();
                }
                try {
                    later.commit();
                    std::printf("%d\n", attempt);
                } catch (const Conflict&) {
                    later.abandon();
                }
            }
            std::fflush(stdout);
        });
    }
    std::vector<int> confirmed;
    for (ChildProcess& process : processes) {
        const int exit_code = process.wait();
        REQUIRE_MESSAGE(exit_code == 0, process.errors());
        std::istringstream output{process.output()};
        for (int attempt = 0; output >> attempt;) {
            confirmed.push_back(attempt);
        }
    }
    CHECK(std::ssize(confirmed) < clerks * rounds);
    return confirmed;
}

}  // namespace

TEST_CASE("four processes edit ten of Chinook's invoices, and each confirmed edit is there once" * needs_samples()) {
    TestDatabase server;
    load_sample(server, "chinook");
    const Database db{server.url(), chinook_model()};
    const std::vector<Invoice> invoices = db.select<Invoice>();
    std::size_t lines = 0;
    Decimal sum;
    for (const Invoice& invoice : invoices) {
        lines += invoice.lines.size();
        sum += invoice.total;
    }
    CHECK(invoices.size() == 412);
    CHECK(lines == 2'240);
    CHECK(sum.str() == "2328.60");

    // Each edit raises a line's quantity, and leaves a line of its own as its mark.
    constexpr int first_mark = 10'000;
    const std::vector<int> confirmed = race(db, 260, [](BusinessTransaction& tx, int attempt, std::size_t random) {
        Invoice& invoice = tx.edit<Invoice>(1 + random % 10);
        ++invoice.lines.front().quantity;
        invoice.lines.push_back({.id = first_mark + attempt, .track = 1, .price = Decimal{"0.01"}, .quantity = 1});
        invoice.total += invoice.lines.front().price + invoice.lines.back().price;
    });
    CHECK(confirmed.size() >= 260);
    CHECK(server.value<std::vector<int>>("SELECT array_agg(invoice_line_id - 10000 ORDER BY invoice_line_id) "
                                         "FROM invoice_line WHERE invoice_line_id >= 10000") == confirmed);
    CHECK(server.value<std::size_t>("SELECT sum(quantity) FROM invoice_line") == 2'240 + 2 * confirmed.size());
    CHECK(server.value<int>(R"(SELECT count(*) FROM invoice i WHERE total =
        (SELECT sum(unit_price * quantity) FROM invoice_line l WHERE l.invoice_id = i.invoice_id))") == 412);
    CHECK(db.drafts().list().empty());
}

TEST_CASE("racing edits of a Northwind order lose no update, also those that change only details" * needs_samples()) {
    TestDatabase server;
    load_sample(server, "northwind");
    const Database db{server.url(), northwind_model()};
    const auto units = [](const NorthwindOrder& order) {
        int sum = 0;
        for (const OrderDetail& detail : order.details) {
            sum += detail.quantity;
        }
        return sum;
    };
    const auto before = db.read<NorthwindOrder>(10248);

    // One detail becomes one more than the largest of the three, so an edit depends on details that it does not write.
    const auto largest = [](const NorthwindOrder& order) {
        return std::ranges::max(order.details, {}, &OrderDetail::quantity).quantity;
    };
    const auto changes_freight = [](int attempt) { return attempt % 4 == 1; };
    const std::vector<int> confirmed = race(db, 50, [&](BusinessTransaction& tx, int attempt, std::size_t random) {
        NorthwindOrder& order = tx.edit<NorthwindOrder>(10248);
        order.details.at(random % 3).quantity = static_cast<std::int16_t>(largest(order) + 1);
        if (changes_freight(attempt)) {
            order.freight = static_cast<float>(static_cast<int>(*order.freight) + 1);
        }
    });
    const auto after = db.read<NorthwindOrder>(10248);
    CHECK(confirmed.size() >= 50);
    CHECK(largest(after) == largest(before) + std::ssize(confirmed));
    CHECK(static_cast<int>(*after.freight) == 32 + std::ranges::count_if(confirmed, changes_freight));
    CHECK(server.value<int>("SELECT sum(quantity) FROM order_details") == 51'317 - units(before) + units(after));
}

}  // namespace holdfast::testing
