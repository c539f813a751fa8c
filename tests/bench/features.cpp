// The same edit under mappings that declare more.

#include "orders.hpp"
#include "parts.hpp"

#include <memory>

namespace holdfast::bench {
namespace {

/// Gives the figures `<name>_us` and, beside the first variant, `<name>_ratio`.
struct Variant {
    std::string name;
    MoreMapping mapping{};
    std::string migration{};  ///< Runs after `order_tables`.
    std::string tenant{};
};

constexpr const char* tenant_migration = R"sql(
    ALTER TABLE customers ADD tenant_id integer NOT NULL DEFAULT 1, ADD deleted_at timestamptz,
        DROP CONSTRAINT customers_pkey CASCADE, ADD PRIMARY KEY (tenant_id, id);
    ALTER TABLE orders ADD tenant_id integer NOT NULL DEFAULT 1, ADD deleted_at timestamptz,
        DROP CONSTRAINT orders_pkey CASCADE, ADD PRIMARY KEY (tenant_id, id),
        ADD FOREIGN KEY (tenant_id, customer_id) REFERENCES customers;
    ALTER TABLE order_lines ADD tenant_id integer NOT NULL DEFAULT 1,
        DROP CONSTRAINT order_lines_pkey, ADD PRIMARY KEY (tenant_id, id),
        ADD FOREIGN KEY (tenant_id, order_id) REFERENCES orders;
    DROP INDEX order_lines_order_id_idx;
    CREATE INDEX ON order_lines (tenant_id, order_id);
    ANALYZE customers, orders, order_lines)sql";

std::vector<Variant> variants() {
    return {
        {.name = "plain"},
        {.name = "tenant",
         .mapping =
             [](Mapping<Customer>& customers, Mapping<Order>& orders) {
                 customers.tenant("tenant_id").soft_delete("deleted_at");
                 orders.tenant("tenant_id").soft_delete("deleted_at");
             },
         .migration = tenant_migration,
         .tenant = "1"},
        {.name = "history", .mapping = [](Mapping<Customer>&, Mapping<Order>& orders) { orders.history(); }},
    };
}

/// It makes the tenant's handle anew for each edit, as a server would for each request.
Contender contender_for(const Variant& variant, const std::string& url, int orders) {
    return [db = Database{url, order_model(variant.mapping)}, tenant = variant.tenant, orders](int step) {
        return seconds_of([&] {
            auto tx = tenant.empty() ? db.begin("clerk") : db.for_tenant(tenant).begin("clerk");
            revise(tx, step % orders + 1, step);
            tx.commit();
        });
    };
}

}  // namespace

Figures edit_with_features(const Stage& stage) {
    const int orders = stage.sized(5000, 5);
    const std::vector<Variant> all = variants();
    std::vector<std::unique_ptr<testing::TestDatabase>> databases;
    std::vector<Contender> contenders;
    for (const Variant& variant : all) {
        databases.emplace_back(
            new testing::TestDatabase{stage.database(order_tables(orders) + ';' + variant.migration)});
        contenders.push_back(contender_for(variant, stage.loopback(*databases.back()), orders));
    }
    const std::vector<Samples> samples = interleave(contenders, stage.sized(Turns{200, 20, 5}, Turns{3, 3}));
    Figures figures;
    for (std::size_t index = 0; index < all.size(); ++index) {
        const std::string& name = all[index].name;
        require(order_digest(*databases[index]) == order_digest(*databases.front()),
                "all mappings leave the same orders");
        figures.add(name + "_us", samples[index], in_us);
        if (index > 0) {
            figures.add(name + "_ratio", figures[name + "_us"] / figures["plain_us"]);
        }
    }
    return figures;
}

}  // namespace holdfast::bench
