#include "storage/sales_report.hpp"

namespace order_entry {
namespace {

using holdfast::field;

/// Grouped by `key` as well, so that two of the same name stay apart.
template <class Key>
std::vector<Sales> sales_by(const holdfast::Reader& reader, const holdfast::Field<Order, Key>& key,
                            const holdfast::Field<Order, std::string>& name) {
    struct Group {
        std::string name;
        Key key;
        std::int64_t units;
        Money revenue;
    };
    const auto quantity = field(&Line::quantity);
    const auto revenue = holdfast::sum(quantity * field(&Line::unit_price));
    holdfast::Query<Order> query{field(&Order::status) != Status::cancelled};
    query.order_by(revenue.descending());
    std::vector<Sales> sales;
    for (const Group& group : reader.list<Group>(query, name, key, holdfast::sum(quantity), revenue)) {
        sales.push_back({group.name, group.units, group.revenue});
    }
    return sales;
}

}  // namespace

SalesReport sales_report(const Database& db) {
    const holdfast::TransactionOptions snapshot{.isolation = holdfast::Isolation::repeatable_read, .read_only = true};
    return db.transact(snapshot, [&](holdfast::SystemTransaction& transaction) {
        const holdfast::Reader reader = db.within(transaction);
        return SalesReport{
            .by_product = sales_by(reader, field(&Order::lines, &Line::product),
                                   field(&Order::lines, &Line::product, &Product::name)),
            .by_customer = sales_by(reader, field(&Order::customer_id), field(&Order::customer_id, &Customer::name))};
    });
}

}  // namespace order_entry
