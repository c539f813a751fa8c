// Fills an empty database with all that the release can store. The table `notes` gets what a user would have kept.

#include "shop/shop.hpp"

#include <holdfast/unitofwork/guard.hpp>

#include <iostream>

namespace {

using namespace shop;
using namespace std::chrono_literals;
using holdfast::BusinessTransaction;
using holdfast::Database;
using holdfast::field;

void note(const Database& db, const std::string& name, const std::string& value) {
    db.pool().execute(holdfast::sql("INSERT INTO notes VALUES ($1, $2)", name, value));
}

void migrate(const std::string& url) {
    holdfast::Migrator{url, migrations()}.up();
    const std::vector<holdfast::MigrationFile> other{{"1_other.up.sql", "SELECT 'a history of its own';\n"}};
    holdfast::Migrator{url, holdfast::Migrations::from_files(other), {.history = "other"}}.baseline("1");

    const std::string script = holdfast::guard_sql(model());
    holdfast::Pool{url}.execute({"DO $script$ BEGIN EXECUTE $text$" + script + "$text$; END $script$"});
}

void write_receipts(const Database& db) {
    db.start_numbers_at("invoices", 41);
    auto form = db.begin("martin", {.idempotency_key = "form-1"});
    submit_form(form);
    form.commit();

    auto edit = db.begin("martin", {.idempotency_key = "form-3"});
    const holdfast::ETag etag = edit.etag(edit.read<Customer>(1));
    edit.edit<Customer>(1, etag).address.city = "Paris";
    edit.commit();
    note(db, "form etag", etag.str());

    auto draft = db.begin("martin");
    draft.add(Product{"tar", 4, 1});
    const std::string id = draft.suspend();
    auto resumed = db.resume(id, "martin");
    resumed.commit();
    note(db, "committed draft", id);
}

void write_clashes(const Database& db) {
    auto tx = db.begin("clara");
    tx.read<Product>("buoy");
    tx.count<Order>(field(&Order::note) == "theirs");
    Order& order = tx.edit<Order>(4);
    order.note = "mine";
    std::swap(order.lines[0], order.lines[1]);
    tx.edit<Order>(5).note = "mine";
    db.retry("david", [](BusinessTransaction& other) {
        other.edit<Product>("buoy").price = 31;
        Order& theirs = other.edit<Order>(4);
        theirs.note = "theirs";
        std::swap(theirs.lines[1], theirs.lines[2]);
        other.remove<Order>(5);
    });
    int count = 0;
    for (const holdfast::Clash& clash : tx.rebase()) {
        note(db, "clash " + std::to_string(++count), clash.id);
    }
    note(db, "clashes", tx.suspend("clashes"));
}

void write_revived_order(const Database& db) {
    db.retry("david", [](BusinessTransaction& other) { other.edit<Order>(6).note = "second version"; });
    auto tx = db.begin("clara");
    tx.edit<Order>(6).note = "revived";
    db.retry("david", [](BusinessTransaction& other) { other.remove<Order>(6); });
    tx.resolve(tx.rebase().at(0).id, holdfast::Resolution::keep_mine);
    note(db, "revived", tx.suspend("revived"));
}

void write_dropped_column(const Database& db, const std::string& url) {
    struct Fax {
        std::int64_t id{};
        std::string number{};
    };
    holdfast::Model former;
    former.entity<Fax>("customers").key(&Fax::id, "id").column(&Fax::number, "fax").version("version");
    const Database before{url, former};
    auto tx = before.begin("clara");
    tx.edit<Fax>(3).number = "555";
    auto resumed = db.resume(tx.suspend("dropped column"), "clara");
    note(db, "dropped column", resumed.suspend());
}

void write_stale_etag(const Database& db) {
    auto page = db.begin("erik");
    const holdfast::ETag etag = page.etag(page.read<Order>(7));
    db.retry("david", [](BusinessTransaction& other) { other.edit<Order>(7).note = "later"; });
    auto tx = db.begin("erik");
    tx.edit<Order>(7, etag).note = "mine";
    note(db, "outdated etag", etag.str());
    note(db, "stale etag", tx.suspend("stale etag"));
}

void write_locks(const Database& db) {
    auto tx = db.begin("erik");
    tx.edit<Contract>(2).terms = "net 90";
    note(db, "broken lock", tx.suspend("broken lock"));
    db.locks().break_locks({.resource = db.resource<Contract>(2)}, "olga");

    note(db, "token",
         std::to_string(db.locks().acquire({"job-1", "month end"}, {.resource = "ledger", .lease = 2h}).token));
    db.locks().acquire({"job-2", "audit"}, {"archive", holdfast::LockMode::shared});
    db.locks().acquire({"job-3", "crashed"}, {.resource = "lapsed", .lease = 1ms});
}

void read_in_every_way(BusinessTransaction& tx) {
    tx.read<Customer>(2);
    tx.read<Product>("chain", holdfast::depends_on(&Product::price));
    tx.find<Product>("mast");
    tx.read<Specimen>(2);
    tx.read<OrderSize>(3);
    tx.read<Currency>("EUR");
    const auto of_grace = field(&Order::customer_id) == 2 && holdfast::has(&Order::tags, "gift") &&
                          holdfast::any(&Order::lines, field(&Line::quantity) >= 3);
    tx.select(holdfast::Query<Order>{of_grace}.order_by(field(&Order::note).descending()).limit(5));
    tx.select(holdfast::Query<Contract>{}.after({.id = 3}));
    tx.count<Customer>(field(&Customer::name).like("A%") || field(&Customer::name).icontains("RAC") ||
                       field(&Customer::grade).is_null());
    tx.sum<Order>(&Line::quantity, field(&Order::id).in({3, 77}));
    tx.min(&Product::price, field(&Product::price) > 100 && field(&Product::price) < 1000);
    tx.max(&Specimen::day, !(field(&Specimen::small) <= 0));
}

void write_in_every_way(BusinessTransaction& tx) {
    Order& order = tx.edit<Order>(1);
    order.note = "edited";
    order.lines = {order.lines[2], {.item = "sail", .quantity = 4}, order.lines[0]};
    order.lines[0].quantity = 30;
    order.shipping.reset();
    order.tags = {"rush"};
    tx.assign_number(order, &Order::number, "invoices");
    tx.add(Order{.customer_id = 1, .note = "added", .lines = {{.item = "tar", .quantity = 2}}, .shipping = {{"van"}}});
    tx.remove<Order>(2);
    tx.remove<Product>("rope");
    tx.add(Product{"rope", 3, 500});
    tx.adjust(&Product::stock, "anchor", -2, {.at_least = 0, .at_most = 20});
    tx.edit<Payment>({2026, "a,\"b\""}).means = Cash{"back"};
    vary(tx.edit<Specimen>(1));
    tx.edit<Amendment>(1).wording = "some";
    tx.lock("archive", {.mode = holdfast::LockMode::shared, .lease = 3h});
    tx.lock("given up");
    tx.unlock("given up");
    tx.execute_at_commit(holdfast::sql("INSERT INTO outbox VALUES ($1, current_setting('app.tenant'))", "tenant"));
}

void write_large_draft(const Database& db) {
    auto tx = db.begin("martin", {.idempotency_key = "form-2", .settings = {{"app.tenant", "42"}}});
    read_in_every_way(tx);
    write_in_every_way(tx);
    note(db, "everything", tx.suspend("everything"));
}

void write_etags(const Database& db) {
    auto tx = db.begin("martin");
    note(db, "order etag", tx.etag(tx.read<Order>(8)).str());
    note(db, "product etag", tx.etag(tx.read<Product>("anchor")).str());
    note(db, "payment etag", tx.etag(tx.read<Payment>({2026, "c"})).str());
    note(db, "specimen etag", tx.etag(tx.read<Specimen>(3)).str());
    note(db, "varied specimen etag", tx.etag(tx.read<Specimen>(4)).str());
    note(db, "commit token", db.commit_token().str());
}

}  // namespace

int main(int count, char** words) {
    if (count != 2) {
        std::cerr << "Usage: compat-writer URL\n";
        return 2;
    }
    const std::string url = words[1];
    migrate(url);
    const Database db{url, model()};
    write_receipts(db);
    write_clashes(db);
    write_revived_order(db);
    write_dropped_column(db, url);
    write_stale_etag(db);
    write_large_draft(db);
    write_etags(db);
    write_locks(db);  // last, since taking a lock clears the lapsed ones
    note(db, "written at", db.pool().execute({"SELECT now()"}).get<std::string>());
}
