#include "storage/sales_report.hpp"

namespace order_entry {
namespace {

constexpr const char* sales_by_product = R"(
    SELECT products.name, sum(quantity), sum(quantity * unit_price)
    FROM order_entry.order_lines
    JOIN order_entry.orders ON orders.id = order_id AND status <> 'cancelled'
    JOIN order_entry.products ON products.code = product
    GROUP BY products.code ORDER BY 3 DESC, 1)";

constexpr const char* sales_by_customer = R"(
    SELECT customers.name, sum(quantity), sum(quantity * unit_price)
    FROM order_entry.order_lines
    JOIN order_entry.orders ON orders.id = order_id AND status <> 'cancelled'
    JOIN order_entry.customers ON customers.id = customer_id
    GROUP BY customers.id ORDER BY 3 DESC, 1)";

}  // namespace

SalesReport sales_report(const Database& db) {
    const holdfast::TransactionOptions snapshot{.isolation = holdfast::Isolation::repeatable_read, .read_only = true};
    return db.transact(snapshot, [](holdfast::SystemTransaction& transaction) {
        const auto sales = [&](const char* query) {
            return transaction.execute({query}).as(&Sales::name, &Sales::units, &Sales::revenue);
        };
        return SalesReport{.by_product = sales(sales_by_product), .by_customer = sales(sales_by_customer)};
    });
}

}  // namespace order_entry
