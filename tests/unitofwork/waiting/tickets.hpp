#pragma once

#include "overlap.hpp"

namespace holdfast::testing {

struct Seat {
    int number{};
};

/// `hall` is text here, whatever its column's type, so that a test can spell it as it likes.
struct Ticket {
    int id{};
    std::optional<std::string> hall{};
    int price{};
    int scans{};
    std::vector<Seat> seats{};
};

inline Model ticket_model(bool scoped = true) {
    Model model;
    auto ticket = model.entity<Ticket>("tickets");
    ticket.key(&Ticket::id, "id")
        .column(&Ticket::hall, "hall")
        .column(&Ticket::price, "price")
        .counter(&Ticket::scans, "scans")
        .children(&Ticket::seats, "seats", "ticket_id", [](auto& seat) { seat.key(&Seat::number, "number"); });
    if (scoped) {
        ticket.scope(&Ticket::hall);
    }
    return model;
}

/// Ticket 1 is for hall 1, and ticket 2 for hall 2.
inline std::string ticket_tables(const std::string& hall_type = "int") {
    return "CREATE TABLE tickets (id int PRIMARY KEY, hall " + hall_type + R"(, price int NOT NULL, scans int NOT NULL);
        CREATE TABLE seats (ticket_id int REFERENCES tickets, number int, PRIMARY KEY (ticket_id, number));
        INSERT INTO tickets VALUES (1, '1', 10, 0), (2, '2', 20, 0);)";
}

inline Condition<Ticket> in_hall(const std::optional<std::string>& hall) {
    return field(&Ticket::hall) == hall;
}

using Action = std::function<void(BusinessTransaction&)>;

/// Whether `work` has to wait while a commit that has done `first` stands just before its COMMIT.
inline bool waits_for(Shop& shop, const Action& first, const std::function<void()>& work) {
    auto tx = shop.db.begin("martin");
    first(tx);
    PausedCommit paused{shop, tx};
    std::future<void> other = std::async(std::launch::async, work);
    bool waited = false;
    wait_until("the work to end or wait", [&] {
        waited = shop.server.value<int>(
                     "SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE NOT granted AND datname = "
                     "current_database()") > 1;
        return waited || other.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
    });
    paused.finish();
    other.get();
    return waited;
}

/// The same for a second business transaction, which is run again after a conflict.
inline bool commit_waits_for(Shop& shop, const Action& first, const Action& second) {
    return waits_for(shop, first, [&] { shop.db.retry("david", second); });
}

inline Action checking(const Condition<Ticket>& condition) {
    return [condition](BusinessTransaction& tx) {
        tx.count<Ticket>(condition);
        tx.execute_at_commit({"SELECT"});  // or it would need no gate at all
    };
}

inline Action adding(int id, const std::optional<std::string>& hall) {
    return [=](BusinessTransaction& tx) { tx.add(Ticket{.id = id, .hall = hall}); };
}

}  // namespace holdfast::testing
