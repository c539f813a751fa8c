#include "site.hpp"

namespace shop {

TEST_CASE_FIXTURE(Site, "interface: reading, changing and committing") {
    BusinessTransaction tx =
        db.begin("martin", BeginOptions{.idempotency_key = "form", .settings = {{"app.tenant", "42"}}});
    const Registry::Scope scope{tx};
    CHECK(Registry::current().user() == "martin");

    Tracked<Order>& order = tx.edit<Order>(1, with(&Order::customer_id));
    CHECK(tx.read<Customer>(order.customer_id, depends_on(&Customer::name)).name == "Ada");
    CHECK(tx.read<Order>(2, LoadOptions{}.with(&Order::customer_id).depends_on(&Order::note)).note == "new");
    CHECK(tx.find<Order>(77) == nullptr);
    const Rows<const Order> orders = tx.read_all<Order>({3, 4});
    CHECK(std::vector{orders.front().id, orders[1].id, orders.back().id} == std::vector<std::int64_t>{3, 4, 4});
    CHECK(tx.read_all<Order>(std::vector{3}).begin()->id == 3);
    CHECK(tx.select<Customer>(field(&Customer::name) == "nobody").empty());
    CHECK(tx.count<Order>() == 9);
    CHECK(tx.sum<Order>(&Line::quantity) == 54);
    CHECK(tx.min(&Product::price) == Decimal{2});
    CHECK(tx.max(&Product::price) == Decimal{900});

    order.note = "edited";
    db.start_numbers_at("invoices", 7);
    tx.assign_number(order, &Order::number, "invoices");
    for (Product& product : tx.edit_all<Product>(field(&Product::price) < 5)) {
        product.price += 1;
    }
    const Customer& added = tx.add(Customer{.name = "Barbara", .billing = Address{"Boston"}});
    tx.remove<Order>(5);
    tx.remove<Order>(6, tx.etag(tx.read<Order>(6)));
    tx.adjust(&Product::stock, "anchor", -1, Bounds{.at_least = 0, .at_most = 10});
    CHECK(&tx.added<Customer>().front() == &added);
    CHECK(tx.edited<Product>().size() == 1);

    Lines pending;
    for (const PendingChange& change : tx.changes()) {
        if (change.action == Written::Action::removed) {
            pending.push_back(change.table + " " + change.key);
        } else if (change.key == "rope") {
            const Difference& price = change.differences.at(0);
            pending.push_back(price.column + " " + price.base.value() + " " + price.mine.value());
        }
        for (const Adjustment& one : change.adjustments) {
            pending.push_back(one.column + " " + one.difference.str() + " " + one.bounds.at_most.value().str());
        }
    }
    CHECK(sorted(pending) == Lines{"orders 5", "orders 6", "price 2 3", "stock -1 10"});

    bool confirmed = false;
    tx.execute_at_commit({"INSERT INTO outbox VALUES ('at', current_setting('app.tenant'))"});
    tx.during_commit([](SystemTransaction& system) { system.execute({"INSERT INTO outbox VALUES ('during')"}); });
    tx.after_commit([&] { confirmed = true; });
    tx.validate();
    tx.commit();

    CHECK(confirmed);
    CHECK(order.number == 7);
    CHECK(added.grade == "new");
    CHECK(plain.rows("SELECT * FROM outbox ORDER BY 1") == Lines{"at|42", "during|NULL"});
    CHECK(plain.rows("SELECT note, version, modified_by FROM orders WHERE id IN (1, 5, 6)") ==
          Lines{"edited|2|martin"});
    CHECK(plain.rows("SELECT stock, version FROM products WHERE code = 'anchor'") == Lines{"9|1"});
    CHECK_THROWS_AS(tx.edit<Order>(7), UsageError);
}

TEST_CASE_FIXTURE(Site, "interface: forms, retries and outer transactions") {
    auto page = db.begin("martin");
    const ETag etag = page.etag(page.read<Order>(1));
    CHECK(ETag{etag.str()} == ETag{"W/" + etag.header()});
    const auto submit = [&](const std::string& key, const std::string& note) {
        auto tx = db.begin("martin", {.idempotency_key = key});
        tx.edit<Order>(1, etag).note = note;
        tx.commit();
    };
    submit("a", "first");
    const auto again = thrown<AlreadyCommitted>([&] { submit("a", "first"); });
    CHECK(again.same_content());
    CHECK(again.stored() == Stored::yes);
    CHECK_FALSE(thrown<AlreadyCommitted>([&] { submit("a", "other"); }).same_content());
    CHECK_THROWS_AS(submit("b", "late"), Conflict);
    const Receipt receipt = db.receipt("martin", "a").value();
    CHECK(receipt.user == "martin");
    CHECK(receipt.committed_at == again.receipt().committed_at);
    CHECK(described(receipt.written) == Lines{"changed orders 1"});

    int attempts = 0;
    const auto disturbed = [&](BusinessTransaction& tx) {
        Product& rope = tx.edit<Product>("rope");
        if (++attempts == 1) {
            plain.run("UPDATE products SET price = 10, version = 2 WHERE code = 'rope'");
        }
        return rope.price += 1;
    };
    CHECK(db.retry("job", disturbed, RetryOptions{.attempts = 2, .begin = {}}) == 11);

    SystemTransaction system{db.pool()};
    auto inner = db.begin("martin", {.within = &system});
    inner.remove<Product>("rope");
    inner.commit();
    CHECK(db.find<Product>("rope").has_value());
    system.commit();
    CHECK_FALSE(db.find<Product>("rope"));
}

TEST_CASE_FIXTURE(Site, "interface: drafts") {
    auto first = db.begin("martin");
    first.edit<Contract>(1).terms = "net 60";
    const std::string id = first.suspend("Terms");
    const Drafts drafts = db.drafts();
    const Draft draft = drafts.list("martin").at(0);
    CHECK(Lines{draft.id, draft.user, draft.title} == Lines{id, "martin", "Terms"});
    CHECK(draft.owner == db.locks().locks().at(0).owner);
    CHECK(draft.expires_at > draft.suspended_at + 24h);
    CHECK(draft.bytes > 0);
    CHECK_THROWS_AS(static_cast<void>(db.resume(id, "david")), NotFound);

    auto tab = db.resume(id, "martin");
    auto other_tab = db.resume(id, "martin");
    CHECK(other_tab.suspend() == id);
    CHECK(thrown<Conflict>([&] { tab.commit(); }).stale().at(0).kind == Stale::Kind::draft);
    const Clash clash = tab.rebase().at(0);
    CHECK(clash.kind == Clash::Kind::draft);
    tab.resolve(clash.id, Resolution::keep_mine);
    tab.commit();
    CHECK(db.read<Contract>(1).terms == "net 60");

    auto abandoned = db.begin("martin");
    abandoned = db.resume(abandoned.suspend(), "martin");
    abandoned.abandon();
    auto discarded = db.begin("martin");
    CHECK(Drafts{std::make_shared<Pool>(plain.url())}.discard(discarded.suspend(), "olga"));
    CHECK(drafts.list().empty());
}

TEST_CASE_FIXTURE(Site, "interface: conflicts and merging") {
    auto tx = db.begin("martin");
    tx.edit<Order>(1).note = "mine";
    tx.read<Product>("rope");
    tx.find<Product>("mast");
    tx.count<Customer>();
    db.retry("david", [](BusinessTransaction& other) {
        other.edit<Order>(1).note = "theirs";
        other.remove<Product>("rope");
        other.add(Product{"mast"});
        other.add(Customer{});
    });

    const auto conflict = thrown<Conflict>([&] { tx.commit(); });
    CHECK(described(conflict.stale()) == Lines{"appeared public.products mast", "changed orders 1", "query customers ",
                                               "removed public.products rope"});
    const auto order = std::find_if(conflict.stale().begin(), conflict.stale().end(),
                                    [](const Stale& stale) { return stale.written; });
    REQUIRE(order != conflict.stale().end());
    CHECK(std::vector{order->expected_version, order->found_version, order->changed_by} ==
          std::vector<Value>{"1", "2", "david"});
    CHECK(order->changed_at.has_value());
    const auto [counter, difference, bounds] = Adjustment{"stock", 2, {}};
    const auto [id, user, title, owner, suspended_at, expires_at, bytes] = Draft{.title = "Order 1"};
    CHECK(Lines{counter, title} == Lines{"stock", "Order 1"});
    const auto& [table, key, column, base, mine, theirs] = order->differences.at(0);
    CHECK(std::vector<Value>{table, key, column, base, mine, theirs} ==
          std::vector<Value>{"orders", "1", "note", "new", "mine", "theirs"});

    CHECK(described(tx.rebase()) == Lines{"field orders 1", "stale_query customers ", "stale_read public.products mast",
                                          "stale_read public.products rope"});
    for (const Clash& clash : tx.clashes()) {
        if (clash.needs_choice()) {
            CHECK(clash.changed_by == "david");
            CHECK(clash.changed_at == order->changed_at);
            CHECK(clash.differences.at(0).theirs == "theirs");
            tx.resolve(clash.id, Resolution::take_theirs);
        } else {
            tx.accept(clash.id);
        }
    }
    tx.commit();
    CHECK(db.read<Order>(1).note == "theirs");
}

}  // namespace shop
