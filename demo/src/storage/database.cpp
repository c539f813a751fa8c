#include "storage/database.hpp"

#include "order_entry_migrations.hpp"

#include <holdfast/migrations/migrator.hpp>

namespace order_entry {
namespace {

holdfast::Model make_model() {
    holdfast::Model model;
    model.entity<Customer>(customers_table)
        .key(&Customer::id, "id")
        .column(&Customer::name, "name")
        .column(&Customer::city, "city")
        .column(&Customer::credit_limit, "credit_limit")
        .version("version")
        .modified_by("modified_by")
        .modified_at("modified_at")
        .locking(holdfast::Locking::exclusive_write, std::chrono::minutes{2});
    model.entity<Product>(products_table)
        .key(&Product::code, "code")
        .column(&Product::name, "name")
        .column(&Product::price, "price")
        .counter(&Product::stock, "stock")
        .version("version")
        .modified_by("modified_by")
        .modified_at("modified_at");
    model.entity<Order>(orders_table)
        .key(&Order::id, "id")
        .column(&Order::number, "number")
        .column(&Order::customer_id, "customer_id")
        .reference<Customer>(&Order::customer_id)
        .column(&Order::status, "status")
        .column(&Order::note, "note")
        .column(&Order::request, "request")
        .version("version")
        .modified_by("modified_by")
        .modified_at("modified_at")
        .children(&Order::lines, lines_table, "order_id", [](holdfast::Mapping<Line>& line) {
            line.key(&Line::product, "product")
                .reference<Product>(&Line::product)
                .column(&Line::quantity, "quantity")
                .column(&Line::unit_price, "unit_price");
        });
    return model;
}

}  // namespace

Database open_database(const std::string& url) {
    // A history of its own, because the database may already belong to another program.
    holdfast::Migrator{url, order_entry_migrations(), {.history = "order_entry"}}.up();
    Database db{url, make_model()};
    db.start_numbers_at(order_numbers, db.max(&Order::number).value_or(0) + 1);
    return db;
}

}  // namespace order_entry
