#include "shop.hpp"

namespace holdfast::testing {
namespace {

std::string shown(Executor& executor, const std::string& name) {
    return executor.execute(sql("SELECT coalesce(current_setting($1, true), '')", name)).get<std::string>();
}

std::string tenant_and_role(SystemTransaction& system) {
    return shown(system, "app.tenant") + ' ' + shown(system, "role");
}

/// Commits one and the same new customer under one key, and tells how that went.
std::string click(const Database& db, BeginOptions options) {
    options.idempotency_key = "form 1";
    auto tx = db.begin("martin", options);
    tx.add(Customer{.name = "Grace"});
    try {
        tx.commit();
        return "stored";
    } catch (const AlreadyCommitted& error) {
        return error.same_content() ? "the same" : "other";
    }
}

}  // namespace

TEST_CASE_FIXTURE(Shop, "a batch's settings end with it, and the system transaction has its own again") {
    SystemTransaction outer{db.pool(), {.settings = {{"app.tenant", R"(a "{,\ NULL)"}, {"role", "pg_monitor"}}}};
    const std::string before = tenant_and_role(outer);
    Settings settings{{"app.tenant", "b"}, {"app.new", "c"}, {"role", "pg_read_all_stats"}, {"App.Tenant", "d"}};
    SUBCASE("with a role") {}
    SUBCASE("with a session's user") {
        settings[2].first = "session_authorization";
    }
    for (const bool read_only : {false, true}) {
        Batch batch{.statements = {{"SELECT current_setting('app.tenant') || current_user"}},
                    .options = {.read_only = read_only, .settings = settings}};
        CHECK(outer.run(batch).at(0).get<std::string>() == "dpg_read_all_stats");
        CHECK(tenant_and_role(outer) == before);

        batch.statements.push_back({"SELECT 1 / 0"});
        CHECK(outer.attempt(batch).failure.value().statement == 1);
        CHECK(tenant_and_role(outer) == before);
        CHECK(shown(outer, "app.new").empty());
    }
}

TEST_CASE_FIXTURE(Shop, "work within a system transaction has its own settings at each step, and leaves none behind") {
    SystemTransaction outer{db.pool(), {.settings = {{"app.tenant", "a"}}}};
    auto tx = db.begin("martin", {.settings = {{"app.tenant", "b"}}, .within = &outer});
    const auto check_outer = [&] { CHECK(shown(outer, "app.tenant") + shown(outer, "jit") == "aon"); };
    tx.edit<Customer>(7).name = "Grace";
    check_outer();
    tx.lock(db.resource<Order>(41));
    tx.count<Order>();
    tx.validate();
    check_outer();
    CHECK(shown(outer, "lock_timeout") == "0");

    // Has the commit read the catalog again.
    outer.execute({"ALTER TABLE customers ADD tenant text"});
    tx.execute_at_commit({"UPDATE customers SET tenant = current_setting('app.tenant') WHERE id = 7"});
    bool refuse = true;
    Lines seen;
    tx.during_commit([&](SystemTransaction& system) {
        system.run({.statements = {{"SELECT"}}, .options = {.settings = {{"app.tenant", "c"}}}});
        seen.push_back(shown(system, "app.tenant"));
        if (refuse) {
            throw std::domain_error{"not yet"};
        }
    });
    CHECK_THROWS_AS(tx.commit(), std::domain_error);
    check_outer();
    refuse = false;
    tx.commit();
    check_outer();
    outer.commit();
    CHECK(seen == Lines{"b", "b"});
    CHECK(server.value("SELECT tenant FROM customers WHERE id = 7") == "b");
}

TEST_CASE_FIXTURE(Shop, "a hook sees the settings of a business transaction that runs on its own") {
    auto tx = db.begin("martin", {.settings = {{"app.tenant", "b"}}});
    std::string seen;
    tx.during_commit([&](SystemTransaction& system) { seen = shown(system, "app.tenant"); });
    tx.commit();
    CHECK(seen == "b");
}

TEST_CASE_FIXTURE(Shop, "the same key and edits under other settings are other content") {
    REQUIRE(click(db, {.settings = {{"app.tenant", "a"}, {"app.site", "1"}}}) == "stored");
    CHECK(click(db, {.settings = {{"app.tenant", "b"}, {"app.site", "1"}}}) == "other");
    CHECK(click(db, {}) == "other");
    CHECK(click(db, {.settings = {{"app.tenant", "b"}, {"app.site", "1"}, {"APP.tenant", "a"}}}) == "the same");

    for (const std::string tenant : {"a", "b"}) {
        SystemTransaction outer{db.pool(), {.settings = {{"app.tenant", tenant}}}};
        CHECK(click(db, {.settings = {{"app.site", "1"}}, .within = &outer}) == (tenant == "a" ? "the same" : "other"));
    }

    server.run("UPDATE holdfast.receipts SET settings_digest = NULL");  // as version 1 leaves it
    CHECK(click(db, {.settings = {{"app.tenant", "a"}, {"app.site", "1"}}}) == "the same");
}

TEST_CASE_FIXTURE(Shop, "a receipt for work with no settings is not one for a tenant's") {
    REQUIRE(click(db, {}) == "stored");
    CHECK(click(db, {.settings = {{"app.tenant", "a"}}}) == "other");
    CHECK(click(db, {}) == "the same");
}

}  // namespace holdfast::testing
