#include "shown.hpp"

#include <holdfast/testing/samples.hpp>
#include <holdfast/testing/temporary_folder.hpp>
#include <holdfast/testing/test.hpp>

namespace holdfast::testing::chinook {
namespace {

struct Artist {
    int id{};
    std::optional<std::string> name{};
};

struct Album {
    int id{};
    int artist{};
};

struct Track {
    int id{};
    std::string name{};
    std::optional<int> album{};
};

struct Employee {
    int id{};
    std::string name{};
    std::optional<int> boss{};
};

struct Customer {
    int id{};
    std::string name{};
    std::optional<std::string> country{};
    std::optional<int> agent{};
};

struct Line {
    int id{};
    int track{};
    Decimal price{};
    int quantity{};
};

struct Invoice {
    int id{};
    int customer{};
    LocalTimestamp date{};
    Decimal total{};
    std::vector<Line> lines{};
};

Model store_model() {
    Model model;
    model.entity<Artist>("artist").key(&Artist::id, "artist_id").column(&Artist::name, "name");
    model.entity<Album>("album")
        .key(&Album::id, "album_id")
        .column(&Album::artist, "artist_id")
        .reference<Artist>(&Album::artist);
    model.entity<Track>("track")
        .key(&Track::id, "track_id")
        .column(&Track::name, "name")
        .column(&Track::album, "album_id")
        .reference<Album>(&Track::album);
    model.entity<Employee>("employee")
        .key(&Employee::id, "employee_id")
        .column(&Employee::name, "last_name")
        .column(&Employee::boss, "reports_to")
        .reference<Employee>(&Employee::boss);
    model.entity<Customer>("customer")
        .key(&Customer::id, "customer_id")
        .column(&Customer::name, "last_name")
        .column(&Customer::country, "country")
        .column(&Customer::agent, "support_rep_id")
        .reference<Employee>(&Customer::agent);
    model.entity<Invoice>("invoice")
        .key(&Invoice::id, "invoice_id")
        .column(&Invoice::customer, "customer_id")
        .reference<Customer>(&Invoice::customer)
        .column(&Invoice::date, "invoice_date")
        .column(&Invoice::total, "total")
        .children(&Invoice::lines, "invoice_line", "invoice_id", [](Mapping<Line>& line) {
            line.key(&Line::id, "invoice_line_id")
                .column(&Line::track, "track_id")
                .reference<Track>(&Line::track)
                .column(&Line::price, "unit_price")
                .column(&Line::quantity, "quantity");
        });
    return model;
}

}  // namespace

TEST_CASE("reports on Chinook agree with hand-written SQL" * needs_samples()) {
    TestDatabase server{read_file(samples() + "/chinook/1_chinook.sql")};
    const Database db{server.url(), store_model()};
    auto tx = db.begin("ada");
    const auto agrees = [&](const Shown& report, const std::string& by_hand) {
        CHECK_MESSAGE(report.size() > 2, by_hand);
        CHECK_MESSAGE(report == server.rows(by_hand), by_hand);
    };
    const auto total = field(&Invoice::total);
    const auto country = field(&Invoice::customer, &Customer::country);
    const auto revenue = sum(field(&Line::price) * field(&Line::quantity));

    const auto artist = field(&Invoice::lines, &Line::track, &Track::album, &Album::artist, &Artist::name);
    agrees(shown(tx, Query<Invoice>{}.order_by(revenue.descending()).limit(10), artist, revenue), R"(
        SELECT artist.name, sum(l.unit_price * quantity)
        FROM invoice_line l JOIN track USING (track_id) JOIN album USING (album_id) JOIN artist USING (artist_id)
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10)");

    agrees(shown(tx, Query<Invoice>{}.having(count() > 10).order_by(sum(total).descending()), country,
                 count_distinct(field(&Invoice::customer)), avg(total), sum(field(&Line::quantity))),
           R"(
        SELECT country, count(DISTINCT customer_id), avg(total), sum(tracks)
        FROM invoice JOIN customer USING (customer_id)
        JOIN (SELECT invoice_id, sum(quantity) AS tracks FROM invoice_line GROUP BY 1) l USING (invoice_id)
        GROUP BY 1 HAVING count(*) > 10 ORDER BY sum(total) DESC, 1)");

    const auto agent = field(&Invoice::customer, &Customer::agent, &Employee::name);
    agrees(shown(tx, Query<Invoice>{}, field(&Invoice::date).year(), agent, sum(total)), R"(
        SELECT make_date(extract(year FROM invoice_date)::int, 1, 1), e.last_name, sum(total)
        FROM invoice JOIN customer USING (customer_id) JOIN employee e ON employee_id = support_rep_id
        GROUP BY 1, 2 ORDER BY 1, 2)");

    const auto buyer = field(&Invoice::customer, &Customer::name);
    agrees(shown(tx, Query<Invoice>{country == "Canada"}.order_by(buyer.ascending()).offset(20).limit(10),
                 field(&Invoice::id), buyer, revenue),
           R"(
        SELECT invoice_id, last_name, total FROM invoice JOIN customer USING (customer_id)
        WHERE country = 'Canada' ORDER BY 2, 1 OFFSET 20 LIMIT 10)");

    agrees(shown(tx, Query<Employee>{}, field(&Employee::name), field(&Employee::boss, &Employee::name),
                 field(&Employee::boss, &Employee::boss, &Employee::name)),
           R"(
        SELECT e.last_name, b.last_name, bb.last_name
        FROM employee e LEFT JOIN employee b ON b.employee_id = e.reports_to
        LEFT JOIN employee bb ON bb.employee_id = b.reports_to ORDER BY e.employee_id)");

    const auto performer = field(&Track::album, &Album::artist, &Artist::name);
    agrees(shown(tx, !referenced_by<Track>(&Line::track) && performer.ilike("a%"), performer, count()), R"(
        SELECT artist.name, count(*) FROM track JOIN album USING (album_id) JOIN artist USING (artist_id)
        WHERE artist.name ILIKE 'a%' AND track_id NOT IN (SELECT track_id FROM invoice_line) GROUP BY 1 ORDER BY 1)");

    tx = db.resume(tx.suspend(), "ada");
    CHECK_NOTHROW(tx.commit());
}

}  // namespace holdfast::testing::chinook
